"""What the PyTorch peers share. bench/cases/networks.js runs them: SCRIPT check|train FILE JSON"""

import json
import sys
import time

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.numpy import load_file, save_file

torch.set_flush_denormal(True)  # as our kernels do


def spans(first, lengths):
    """The ranges first[g] … first[g] + lengths[g]) end to end, the group of each element, and each group's offset."""
    offsets = np.cumsum(lengths) - lengths
    groups = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(groups)) + (first - offsets)[groups], groups, offsets


def tensors(**arrays):
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class Shop:
    def __init__(self, arrays, item_count):
        customer_start, self.basket_start, self.items = (
            arrays[name].astype(np.int64) for name in ("customerStart", "basketStart", "items")
        )
        self.item_count = item_count
        self.sizes = np.diff(self.basket_start)
        self.first_basket = np.repeat(customer_start[:-1], np.diff(customer_start))
        self.targets = np.flatnonzero(np.arange(len(self.sizes)) > self.first_basket)

    def history_lengths(self, targets, window):
        return np.minimum(targets - self.first_basket[targets], window)

    def contents(self, baskets):
        """The baskets' items end to end, the basket of each, and each basket's offset."""
        purchases, owners, offsets = spans(self.basket_start[baskets], self.sizes[baskets])
        return self.items[purchases], owners, offsets

    def shuffled_batches(self, random, size):
        return np.split(random.permutation(self.targets), range(size, len(self.targets), size))


class LogProbabilities(torch.autograd.Function):
    """ln softmax(states·itemsᵀ + bias + extra) at the target cells, with as few passes over the logits as PyTorch allows."""

    dtype = torch.float32

    @staticmethod
    def forward(ctx, states, items, bias, extra, extra_cells, target_cells):
        states, items, bias = (x.to(LogProbabilities.dtype) for x in (states, items, bias))
        wide = torch.addmm(bias, states, items.T)
        if extra is not None:
            wide.view(-1).index_add_(0, extra_cells, extra.to(wide.dtype))
        torch.softmax(wide, 1, out=wide)
        ctx.saved = states, items, wide, extra_cells, target_cells
        return wide.view(-1)[target_cells].float().clamp_(min=1e-30).log_()

    @staticmethod
    def backward(ctx, gradient):
        # The gradient is g − (Σg)·softmax. The factor −Σg goes onto the narrow side of each product.
        states, items, wide, extra_cells, target_cells = ctx.saved
        rows = target_cells // len(items)
        factors = -torch.zeros(len(states)).index_add_(0, rows, gradient)
        wide.view(-1).index_add_(0, target_cells, (gradient / factors[rows]).nan_to_num_(0, 0, 0).to(wide.dtype))
        _, wants_items, wants_bias, wants_extra = ctx.needs_input_grad[:4]
        of_items = wide.T @ (states * factors[:, None]).to(wide.dtype) if wants_items else None
        of_bias = factors.to(wide.dtype)[None] @ wide if wants_bias else None
        of_extra = wide.view(-1)[extra_cells] * factors[extra_cells // len(items)] if wants_extra else None
        return (wide @ items) * factors[:, None], of_items, of_bias, of_extra, None, None


class Network:
    """A subclass has `check_loss(targets)`, and `stages()`, which yields an optimiser and its batches' losses in turn."""

    def __init__(self, arrays, settings):
        self.options = settings["options"]
        self.shop = Shop(arrays, settings["itemCount"])
        self.random = np.random.default_rng(settings["seed"])
        self.weights = {
            name: torch.tensor(arrays[f"weight {name}"]).view(shape).requires_grad_()
            for name, shape in settings["shapes"].items()
        }

    def linear(self, name, x):
        weight, bias = self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")
        return x @ weight if bias is None else torch.addmm(bias, x, weight)

    def drop(self, x):
        return F.dropout(x, self.options["dropout"])

    def optimizer(self, prefix=""):
        """Adam for the weights whose names begin with `prefix`. All others are frozen."""
        for name, weight in self.weights.items():
            weight.requires_grad_(name.startswith(prefix))
        trained = [weight for weight in self.weights.values() if weight.requires_grad]
        return torch.optim.Adam(trained, self.options["learningRate"], fused=True)


def check(network, arrays):
    """The largest difference from our loss and gradients, as a share of the largest value in each."""
    network.options["dropout"] = 0
    loss = network.check_loss(network.shop.targets[arrays["examples"]])
    loss.backward()
    theirs = {"loss": loss.detach()} | {f"gradient {name}": weight.grad for name, weight in network.weights.items()}
    # The floor is for weights whose true gradient is zero.
    differences = [
        np.abs(theirs[name].numpy().ravel() - ours).max() / max(np.abs(ours).max(), 1e-3)
        for name, ours in arrays.items()
        if name.startswith(("loss", "gradient"))
    ]
    return {"difference": float(np.max(differences))}


def train(network, settings):
    """Trains, saves the weights, and gives the seconds of all steps but the first few of each stage."""
    seconds = 0
    for optimizer, batches, loss_of in network.stages():
        for step, batch in enumerate(batches):
            began = time.perf_counter()
            optimizer.zero_grad()
            loss_of(batch).backward()
            optimizer.step()
            seconds += time.perf_counter() - began if step >= settings["warmUp"] else 0
    save_file({name: weight.detach().numpy().ravel() for name, weight in network.weights.items()}, settings["output"])
    return {"seconds": seconds}


def main(network_class):
    mode, path, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
    arrays = load_file(path)
    torch.set_num_threads(settings["threads"])
    torch.manual_seed(settings["seed"])
    # The catalogue's products alone: `autocast` was slower, since the other products change shape with every batch.
    LogProbabilities.dtype = torch.bfloat16 if settings["bfloat16"] else torch.float32
    network = network_class(arrays, settings)
    print(json.dumps(check(network, arrays) if mode == "check" else train(network, settings)))
