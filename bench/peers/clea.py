"""CLEA at our defaults in PyTorch, with the same savings as ours: an epoch each of pretraining, generator and encoder."""

import math
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from network import LogProbabilities, Network, main, spans

LEAST_KEPT = 0.1
index = torch.from_numpy


def runs(keys):
    """Where each run of equal keys begins, and the run of each key."""
    begins = np.diff(keys, prepend=-1) != 0
    return np.flatnonzero(begins), np.cumsum(begins) - 1


class CLEA(Network):
    noisy = True

    def histories(self, targets):
        """The purchases before each target basket: their items, their baskets and their histories."""
        lengths = self.shop.history_lengths(targets, self.options["maxBaskets"])
        baskets, owners, _ = spans(targets - lengths, lengths)
        items, basket_of, _ = self.shop.contents(baskets)
        return items, basket_of, owners[basket_of]

    def encode(self, table, rows, weights, baskets, sequences, count):
        """The GRU's last state for each of `count` sequences of weighted rows. One without any takes a step on zeros."""
        w, dim = self.weights, self.options["dim"]
        offsets, basket_of = runs(sequences * (baskets.max() + 1) + baskets)
        totals = weights.new_zeros(len(offsets)).index_add(0, index(basket_of), weights) + 1e-10
        shares = weights / totals.index_select(0, index(basket_of))
        pooled = F.embedding_bag(index(rows), table, index(offsets), mode="sum", per_sample_weights=shares)

        # The layout of a packed sequence: step after step, the longest sequences first.
        owners = sequences[offsets]
        present = np.bincount(owners, minlength=count)
        lengths = np.maximum(present, 1)
        rank = np.argsort(np.argsort(-lengths))
        running = (lengths > np.arange(lengths.max())[:, None]).sum(1)
        first_of_step = np.cumsum(running) - running
        steps = np.arange(len(owners)) - (np.cumsum(present) - present)[owners]
        packed = pooled.new_zeros(lengths.sum(), dim).index_copy(0, index(first_of_step[steps] + rank[owners]), pooled)
        gru = [w[f"encoder.gru.{part}.weight"].T for part in ("input", "hidden")]
        gru += [w[f"encoder.gru.{part}.bias"][0] for part in ("input", "hidden")]
        _, last = torch.gru(packed, index(running), torch.zeros(1, count, dim), gru, True, 1, 0.0, True, False)
        return self.drop(last[0].index_select(0, index(rank)))

    def log_probabilities(self, states, rows, items):
        w, cells = self.weights, index(rows * self.shop.item_count + items)
        return LogProbabilities.apply(states, w["encoder.embeddings"], w["encoder.bias"], None, None, cells)

    def anchor_loss(self, targets):
        items, baskets, owners = self.histories(targets)
        table = self.weights["encoder.embeddings"]
        states = self.encode(table, items, torch.ones(len(items)), baskets, owners, len(targets))
        bought, buyers, _ = self.shop.contents(targets)
        return -self.log_probabilities(states, buyers, bought).mean()

    def gates(self, table, row_items, candidates, pair_rows, pair_examples):
        """y for each pair of a history's distinct item and an example."""
        halves = index(np.stack([pair_rows, len(table) + pair_examples], 1))

        def paired(of_items, of_candidates):
            return F.embedding_bag(halves, torch.cat([of_items, of_candidates]), mode="sum")

        j, c = self.drop(table), self.drop(self.weights["encoder.embeddings"].index_select(0, index(candidates)))
        hidden = paired(self.linear("generator.item.hidden", j), self.linear("generator.candidate.hidden", c))
        of_items = self.linear("generator.item.margin", j)
        if self.noisy:
            of_items = of_items + torch.rand(self.shop.item_count)[index(row_items), None].logit(1e-7)
        margins = paired(of_items, self.linear("generator.candidate.margin", c))
        margins = margins + self.linear("generator.pair.margin", F.leaky_relu(self.drop(hidden)))
        return torch.sigmoid(margins.view(-1) / self.weights["temperature"].item())

    def denoising_loss(self, phase, batch):
        example_targets, candidates, temperature = batch
        self.weights["temperature"].data.fill_(temperature)
        first_examples, history_of = runs(example_targets)
        count, histories = len(candidates), len(first_examples)
        items, baskets, owners = self.histories(example_targets[first_examples])
        cells, rows = np.unique(owners * self.shop.item_count + items, return_inverse=True)
        row_owners, row_items = np.divmod(cells, self.shop.item_count)
        table = self.weights["encoder.embeddings"].index_select(0, index(row_items))

        def of_examples(history_of_each):
            sizes = np.bincount(history_of_each)
            first = (np.cumsum(sizes) - sizes)[history_of]
            return *spans(first, sizes[history_of]), first, sizes[history_of]

        pair_rows, pair_examples, first_pair, first_row, _ = of_examples(row_owners)
        purchases, examples, _, _, purchase_counts = of_examples(owners)
        gates = self.gates(table, row_items, candidates, pair_rows, pair_examples)
        y = gates.index_select(0, index(rows[purchases] + (first_pair - first_row)[examples]))
        is_kept = y.detach().numpy() >= 0.5
        per_purchase = index((1 / count / purchase_counts).astype(np.float32)[examples])
        kept_share, dropped_share = y @ (per_purchase * index(is_kept)), (1 - y) @ (per_purchase * index(~is_kept))
        hinge = F.relu(LEAST_KEPT - kept_share) + F.relu(dropped_share - (1 - LEAST_KEPT))

        # The kept, dropped and whole views share one run of the GRU and one pass over the catalogue.
        contrasted = math.ceil(self.options["contrastShare"] * count)
        kept, dropped = np.flatnonzero(is_kept), np.flatnonzero(~is_kept & (examples < contrasted))
        chosen = np.concatenate([purchases[kept], purchases[dropped], np.arange(len(items))])
        weights = torch.cat([y.index_select(0, index(kept)), 1 - y.index_select(0, index(dropped)), torch.ones(len(items))])
        sequences = np.concatenate([examples[kept], count + examples[dropped], count + contrasted + owners])
        states = self.encode(table, rows[chosen], weights, baskets[chosen], sequences, count + contrasted + histories)
        scored = np.concatenate([np.arange(count + contrasted), count + contrasted + history_of])
        logs = self.log_probabilities(states, scored, np.concatenate([candidates, candidates[:contrasted], candidates]))
        log_kept, log_dropped, log_anchor = logs.split([count, contrasted, count])
        anchor = log_anchor.exp()
        contrast = F.softplus(anchor - log_kept.exp()).mean() + F.softplus(log_dropped.exp() - anchor[:contrasted]).mean()
        return hinge + contrast - (log_kept if phase == "generator" else log_kept + log_anchor).mean()

    def check_loss(self, targets):
        self.noisy = False
        bought, buyers, _ = self.shop.contents(targets)
        return self.denoising_loss("encoder", (targets[buyers], bought, self.weights["temperature"].item()))

    def example_batches(self, phase):
        o, targets = self.options, self.random.permutation(self.shop.targets)
        bought, buyers, _ = self.shop.contents(targets)
        count = min(len(bought), o["epochExamples"])
        for begin in range(0, count, o["batchSize"]):
            steps = begin / count * len(bought) / o["batchSize"] // o["annealEvery"]
            cooled = o["temperature"] * math.exp(-o["annealRate"] * o["annealEvery"] * steps * (steps + 1) / 2)
            part = slice(begin, min(begin + o["batchSize"], count))
            yield targets[buyers[part]], bought[part], max(o["finalTemperature"], cooled if phase == "generator" else 0)

    def stages(self):
        batches = self.shop.shuffled_batches(self.random, self.options["batchSize"])
        yield self.optimizer("encoder"), batches, self.anchor_loss
        for phase in ("generator", "encoder"):
            yield self.optimizer(phase), self.example_batches(phase), partial(self.denoising_loss, phase)


main(CLEA)
