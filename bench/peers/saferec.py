"""SAFERec in PyTorch, with the same savings as ours."""

import numpy as np
import torch
import torch.nn.functional as F
from network import LogProbabilities, Network, main, spans, tensors

# Attention is padded only to the longest history of a bucket. These are the buckets' upper bounds.
BUCKETS = [6, 16]


class SAFERec(Network):
    def batch(self, targets):
        shop, window = self.shop, self.options["maxBaskets"]
        targets = targets[np.argsort(shop.history_lengths(targets, window))]
        lengths = shop.history_lengths(targets, window)
        baskets, owners, starts = spans(targets - lengths, lengths)
        slots = window - (targets[owners] - baskets)
        items, basket_of, bag_starts = shop.contents(baskets)
        cells = owners[basket_of] * shop.item_count + items
        order = np.argsort(cells)
        pair_starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
        bought, buyers, _ = shop.contents(targets)
        buckets = [part for part in np.split(lengths, np.searchsorted(lengths, BUCKETS, "right")) if len(part)]
        widths = np.concatenate([np.full(len(part), part[-1]) for part in buckets])
        return {"buckets": [torch.from_numpy(part) for part in buckets]} | tensors(
            items=items,
            bag_starts=bag_starts,
            bag_weights=(shop.sizes[baskets] ** -0.5).astype(np.float32)[basket_of],
            slots=slots,
            newest=starts + lengths - 1,
            padded_rows=np.arange(len(baskets)) + (np.cumsum(widths) - widths - starts)[owners],
            pair_cells=cells[order][pair_starts],
            pair_items=items[order][pair_starts],
            pair_slots=slots[basket_of][order],
            pair_starts=pair_starts,
            pair_counts=np.diff(pair_starts, append=len(cells)),
            target_cells=buyers * shop.item_count + bought,
        )

    def norm(self, name, x, epsilon=1e-12):
        gain, bias = (self.weights[f"{name}.{part}"].view(-1) for part in ("gain", "bias"))
        return F.layer_norm(x, gain.shape, gain, bias, epsilon)

    def attention(self, queries, keys, values, batch, last):
        buckets, rows, heads, dim = batch["buckets"], batch["padded_rows"], self.options["heads"], keys.shape[1]
        sizes = [len(lengths) * int(lengths[-1]) for lengths in buckets]

        def padded(x):
            return x.new_zeros(sum(sizes), dim).index_copy_(0, rows, x).split(sizes)

        queries = queries.split([len(lengths) for lengths in buckets]) if last else padded(queries)
        results = []
        for lengths, *parts in zip(buckets, queries, padded(keys), padded(values)):
            parts = [x.view(len(lengths), -1, heads, dim // heads).transpose(1, 2) for x in parts]
            mask = (torch.arange(lengths[-1]) < lengths[:, None])[:, None, None] if last else None
            attended = F.scaled_dot_product_attention(*parts, mask, self.options["dropout"], not last)
            results.append(attended.transpose(1, 2).reshape(-1, dim))
        return torch.cat(results) if last else torch.cat(results).index_select(0, rows)

    def block(self, name, x, batch, last):
        """The last block computes only the newest basket."""
        keys, values = (self.linear(f"{name}.{part}", x) for part in ("key", "value"))
        if last:
            x = x.index_select(0, batch["newest"])
        attended = self.attention(self.linear(f"{name}.query", x), keys, values, batch, last)
        x = self.norm(f"{name}.norm1", x + self.drop(self.linear(f"{name}.merge", attended)))
        inner = F.gelu(self.linear(f"{name}.widen", x))
        return self.norm(f"{name}.norm2", x + self.drop(self.linear(f"{name}.narrow", inner)))

    def users(self, batch):
        w, layers = self.weights, self.options["layers"]
        bags = F.embedding_bag(
            batch["items"], w["basket.in.weight"], batch["bag_starts"], mode="sum", per_sample_weights=batch["bag_weights"]
        )
        codes = self.linear("basket.out", torch.tanh(bags + w["basket.in.bias"]))
        places = F.pad(w["positions"][1:], (0, 0, 1, 0)).index_select(0, batch["slots"])
        x = self.drop(self.norm("input.norm", codes + places, 1e-5))
        for layer in range(layers):
            x = self.block(f"encoder.{layer}", x, batch, layer == layers - 1)
        return self.linear("user.out", self.linear("user.in", x).relu_())

    def loss(self, targets):
        batch, w, dim = self.batch(targets), self.weights, self.options["dim"]
        activation = getattr(torch, self.options["activation"])

        def after_first(x):
            return activation(self.linear("frequency.second", activation(x))) @ w["frequency.third.weight"].view(-1)

        of_embedding, of_slots = w["frequency.first.weight"][:dim], w["frequency.first.weight"][dim:]
        of_counts = torch.addmm(w["frequency.first.bias"], w["frequency.counts"], of_embedding)
        of_absent = torch.addmm(of_counts[0], w["frequency.items"], of_embedding)
        absent = after_first(of_absent)
        counts = batch["pair_counts"].clamp(max=self.options["maxFrequency"])
        inputs = F.embedding_bag(batch["pair_slots"], of_slots, batch["pair_starts"], mode="sum")
        inputs = inputs + (of_counts - of_counts[0]).index_select(0, counts)
        present = after_first(inputs.add_(of_absent.index_select(0, batch["pair_items"])))
        extra = present - absent.index_select(0, batch["pair_items"])
        logits = self.users(batch), w["items"], absent[None], extra, batch["pair_cells"]
        return -LogProbabilities.apply(*logits, batch["target_cells"]).sum() / len(targets)

    check_loss = loss

    def stages(self):
        optimizer = self.optimizer()
        for _ in range(self.options["epochs"]):
            yield optimizer, self.shop.shuffled_batches(self.random, self.options["batchSize"]), self.loss


main(SAFERec)
