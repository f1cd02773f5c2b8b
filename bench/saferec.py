"""SAFERec in PyTorch, with the same savings as ours. bench/saferec.js runs it: saferec.py check|time FILE JSON"""

import json
import resource
import sys
import time

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.numpy import load_file

torch.set_flush_denormal(True)  # as our kernels do


def spans(first, lengths):
    """The ranges first[g] … first[g] + lengths[g]) end to end, the group of each element, and each group's offset."""
    offsets = np.cumsum(lengths) - lengths
    groups = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(groups)) + (first - offsets)[groups], groups, offsets


class Shop:
    def __init__(self, arrays, item_count):
        customer_start, self.basket_start, self.items = (
            arrays[name].astype(np.int64) for name in ("customerStart", "basketStart", "purchases")
        )
        self.item_count = item_count
        self.sizes = np.diff(self.basket_start)
        self.first_basket = np.repeat(customer_start[:-1], np.diff(customer_start))
        self.targets = np.flatnonzero(np.arange(len(self.sizes)) > self.first_basket)

    def batch(self, examples, window):
        targets = self.targets[examples]
        lengths = np.minimum(targets - self.first_basket[targets], window)
        baskets, owners, starts = spans(targets - lengths, lengths)
        slots = window - (targets[owners] - baskets)
        sizes = self.sizes[baskets]
        purchases, basket_of, bag_starts = spans(self.basket_start[baskets], sizes)
        items = self.items[purchases]
        cells = owners[basket_of] * self.item_count + items
        order = np.argsort(cells)
        pair_starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
        bought, buyers, _ = spans(self.basket_start[targets], self.sizes[targets])
        arrays = {
            "items": items,
            "bag_starts": bag_starts,
            "bag_weights": (sizes**-0.5).astype(np.float32)[basket_of],
            "slots": slots,
            "newest": starts + lengths - 1,
            "lengths": lengths,
            "padded_rows": owners * lengths.max() + np.arange(len(baskets)) - starts[owners],
            "pair_cells": cells[order][pair_starts],
            "pair_items": items[order][pair_starts],
            "pair_slots": slots[basket_of][order],
            "pair_starts": pair_starts,
            "pair_counts": np.diff(pair_starts, append=len(cells)),
            "target_cells": buyers * self.item_count + self.items[bought],
            "target_sizes": self.sizes[targets].astype(np.float32),
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def scores(states, items, bias, extra, cells):
    logits = torch.addmm(bias, states, items.T)
    logits.view(-1).index_add_(0, cells, extra)
    return logits


class BasketLoss(torch.autograd.Function):
    """The output product and its loss, with as few passes over the logits as PyTorch allows."""

    @staticmethod
    def forward(ctx, states, items, bias, extra, cells, target_cells, sizes):
        wide = scores(states, items, bias, extra, cells)
        torch.softmax(wide, 1, out=wide)
        chosen = wide.view(-1)[target_cells]
        wide.view(-1)[target_cells] = chosen - 1 / sizes[target_cells // len(items)]
        ctx.saved = states, items, wide, cells, sizes / len(states)
        return -chosen.log().sum() / len(states)

    @staticmethod
    def backward(ctx, gradient):
        states, items, wide, cells, factors = ctx.saved
        factors = factors * gradient
        of_states = (wide @ items) * factors[:, None]
        of_extra = wide.view(-1)[cells] * factors[cells // len(items)]
        return of_states, wide.T @ (states * factors[:, None]), factors @ wide, of_extra, None, None, None


class SAFERec:
    def __init__(self, arrays, shapes, options):
        self.options = options
        self.weights = {name: torch.tensor(arrays[name]).view(shape).requires_grad_() for name, shape in shapes.items()}

    def linear(self, name, x):
        return torch.addmm(self.weights[f"{name}.bias"], x, self.weights[f"{name}.weight"])

    def norm(self, name, x, epsilon=1e-12):
        gain, bias = (self.weights[f"{name}.{part}"].view(-1) for part in ("gain", "bias"))
        return F.layer_norm(x, gain.shape, gain, bias, epsilon)

    def drop(self, x):
        return F.dropout(x, self.options["dropout"])

    def block(self, name, x, batch, last):
        """Only the attention itself is padded, and the last block computes only the newest basket."""
        lengths, rows, heads = batch["lengths"], batch["padded_rows"], self.options["heads"]
        customers, longest, dim = len(lengths), int(lengths.max()), x.shape[1]

        def split(y):
            return y.view(customers, -1, heads, dim // heads).transpose(1, 2)

        def padded(y):
            return split(y.new_zeros(customers * longest, dim).index_copy_(0, rows, y))

        keys, values = (padded(self.linear(f"{name}.{part}", x)) for part in ("key", "value"))
        if last:
            x = x.index_select(0, batch["newest"])
        queries = (split if last else padded)(self.linear(f"{name}.query", x))
        mask = (torch.arange(longest) < lengths[:, None])[:, None, None] if last else None
        attended = F.scaled_dot_product_attention(queries, keys, values, mask, self.options["dropout"], not last)
        attended = attended.transpose(1, 2).reshape(-1, dim)
        attended = attended if last else attended.index_select(0, rows)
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

    def logits(self, batch):
        w, dim = self.weights, self.options["dim"]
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
        return self.users(batch), w["items"], absent, extra, batch["pair_cells"]

    def loss(self, batch):
        return BasketLoss.apply(*self.logits(batch), batch["target_cells"], batch["target_sizes"])


def check(model, shop, arrays):
    """The largest differences from our scores and gradients, as shares of the largest score and gradient."""
    model.options["dropout"] = 0
    batch = shop.batch(arrays["examples"], model.options["maxBaskets"])
    model.loss(batch).backward()
    with torch.no_grad():
        logits = scores(*model.logits(batch))

    def difference(theirs, ours, floor=0):
        return float(np.abs(theirs.numpy().ravel() - ours).max() / max(np.abs(ours).max(), floor))

    # The floor is for the keys' bias, whose true gradient is zero.
    gradients = [difference(weight.grad, arrays[f"gradient {name}"], 1e-3) for name, weight in model.weights.items()]
    return {"scores": difference(logits, arrays["scores"]), "gradients": float(np.max(gradients))}


def measure(model, shop, warm_up, steps):
    options = model.options
    optimizer = torch.optim.Adam(model.weights.values(), options["learningRate"], fused=True)
    order = np.random.default_rng(1).permutation(len(shop.targets))
    for step, examples in enumerate(order[: (warm_up + steps) * options["batchSize"]].reshape(warm_up + steps, -1)):
        if step == warm_up:
            began = time.perf_counter()
        optimizer.zero_grad()
        model.loss(shop.batch(examples, options["maxBaskets"])).backward()
        optimizer.step()
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"seconds": seconds, "megabytes": peak / (2**20 if sys.platform == "darwin" else 2**10)}


def main(mode, path, settings):
    settings, arrays = json.loads(settings), load_file(path)
    torch.set_num_threads(settings["threads"])
    shop = Shop(arrays, settings["itemCount"])
    model = SAFERec(arrays, settings["shapes"], settings["options"])
    if mode == "check":
        print(json.dumps(check(model, shop, arrays)))
    else:
        print(json.dumps(measure(model, shop, settings["warmUp"], settings["steps"])))


main(*sys.argv[1:])
