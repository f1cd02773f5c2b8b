import {
  add,
  catalogueScores,
  column,
  detach,
  divide,
  exp,
  filled,
  gather,
  gatherMax,
  matmul,
  multiply,
  ownersOf,
  relu,
  rowSums,
  rsqrt,
  segmentSums,
  softplus,
  subtract,
  sum,
  tensor,
  trainingRandom,
  transpose,
  type Tensor,
} from "../../compute/index.js";
import type { History } from "../../data/histories.js";
import { range, type Groups } from "../../runtime/arrays.js";
import { networkCost, newestOf } from "../neural/cost.js";
import { checkHeads, linear } from "../neural/layers.js";
import { option, trainingOptions } from "../neural/options.js";
import { constant, normal, uniform, type Parameters } from "../neural/parameters.js";
import type { TrainingSettings } from "../neural/training.js";
import { defineBaseline, logShares } from "./baseline.js";
import { itemGraphs, type ItemGraphs } from "./item-graphs.js";
import { customerObjective, newest } from "./sequences.js";

/** Batch normalisation of rows that each stand for `counts[row]` equal rows. */
function batchNorm(parameters: Parameters, name: string, dim: number): (x: Tensor, counts: number[]) => Tensor {
  const [gain, bias, runningMean, runningVariance] = Object.entries({ gain: 1, bias: 0, mean: 0, variance: 1 }).map(
    ([part, value]) => parameters.create(`${name}.${part}`, 1, dim, constant(value)),
  );
  const scaled = (centred: Tensor, variance: Tensor): Tensor =>
    add(multiply(centred, multiply(rsqrt(add(variance, 1e-5)), gain)), bias);
  return (x, counts) => {
    if (!trainingRandom()) return scaled(subtract(x, runningMean), runningVariance);
    const total = counts.reduce((a, b) => a + b);
    const shares = divide(tensor(1, x.rows, counts), total);
    const mean = matmul(shares, x);
    const centred = subtract(x, mean);
    const variance = matmul(shares, multiply(centred, centred));
    const unbiasing = total / Math.max(1, total - 1);
    for (let feature = 0; feature < dim; feature++) {
      runningMean.data[feature] += 0.1 * (mean.data[feature] - runningMean.data[feature]);
      runningVariance.data[feature] += 0.1 * (unbiasing * variance.data[feature] - runningVariance.data[feature]);
    }
    return scaled(centred, variance);
  };
}

/**
 * Causal self-attention Z over each node's steps. The scores need Z only through its products with two vectors, so the
 * result is a function from a vector [1, dim] to its product with Z at every node and step.
 */
function stepAttention(
  parameters: Parameters,
  dim: number,
  heads: number,
): (x: Tensor, graphs: ItemGraphs) => (vector: Tensor) => Tensor {
  const [query, key, value] = ["query", "key", "value"].map((name) =>
    linear(parameters, name, dim, dim, { bias: null }),
  );
  const width = dim / heads;
  const membership = range(dim * heads).map((cell) => Number(Math.floor(cell / heads / width) === cell % heads));
  const perHead = (x: Tensor): Tensor => matmul(x, tensor(dim, heads, membership));
  return (x, { pairs, seen }) => {
    const [queries, keys] = [ownersOf(pairs.start), pairs.members];
    const logits = divide(perHead(multiply(gather(query(x), queries), gather(key(x), keys))), Math.sqrt(width));
    const peaks = gatherMax(detach(logits), { start: pairs.start, members: range(keys.length) });
    const weights = exp(subtract(logits, gather(peaks, queries))); // [pairs, heads]
    const [values, counts] = [value(x), column(seen.weights)];
    // A peak among later steps can leave nothing of the earlier ones' weights in single precision.
    const totals = add(gather(weights, seen, counts), 1e-30); // [node steps, heads]
    return (vector) => {
      const weighted = multiply(weights, gather(perHead(multiply(values, vector)), keys));
      return rowSums(divide(gather(weighted, seen, counts), totals));
    };
  };
}

/** Divides the learning rate by 10 whenever the training loss has not fallen for more than 10 epochs. */
export function slowDownOnPlateau(): TrainingSettings["afterEpoch"] {
  let [best, stalled] = [Infinity, 0];
  return (loss, optimizer) => {
    [best, stalled] = loss < best * (1 - 1e-4) ? [loss, 0] : [best, stalled + 1];
    if (stalled <= 10) return;
    optimizer.learningRate /= 10;
    stalled = 0;
  };
}

/**
 * DNNTSP (Yu, Sun, Du, Liu, Xiong and Lv, KDD 2020). Graph convolutions within each basket and attention over the steps
 * turn each item that a customer bought into zᵢ = Σₜ (a·Zᵢₜ)·Zᵢₜ. Its score is (1 − γᵢ)·sᵢ + γᵢ·w·zᵢ, and any other
 * item's is sᵢ = w·Eᵢ + bᵢ, the same for everyone.
 */
export const dnntsp = defineBaseline({
  name: "dnntsp",
  summary: "DNNTSP: graph convolutions and attention over each item that the customer bought, on top of shared scores.",
  options: {
    dim: option.dim.default(32),
    heads: option.heads.default(4),
    maxBaskets: option.maxBaskets.default(20),
    weightDecay: option.weightDecay.default(0),
    ...trainingOptions,
    batchSize: option.batchSize.default(64),
    learningRate: option.learningRate.default(0.01),
  },
  search: {
    dim: { values: [16, 32, 64, 128] },
    heads: { values: [1, 2, 4] },
    batchSize: { values: [16, 32, 64, 128] },
    learningRate: { min: 1e-5, max: 1e-1, log: true },
    weightDecay: { min: 1e-6, max: 1e-1, log: true },
  },
  cost(size, options) {
    // With its edges and its attention, a purchase costs about as much as ten plain positions.
    const positions = 10 * newestOf(size, options.maxBaskets).purchases;
    return networkCost(size, options, { examples: size.customers, positions, scorings: 0, rows: 2 * size.items });
  },
  network(parameters, histories, { dim, heads, maxBaskets }) {
    checkHeads({ dim, heads });
    const window = newest(maxBaskets);
    const items = parameters.create("items", histories.itemCount, dim, normal(0.02));
    // Batch normalisation would cancel a bias.
    const convolutions = [0, 1].map((layer) => ({
      project: linear(parameters, `convolution.${layer}`, dim, dim, { bias: null }),
      norm: batchNorm(parameters, `convolution.${layer}.norm`, dim),
    }));
    const attend = stepAttention(parameters, dim, heads);
    const stepWeight = parameters.create("stepWeight", 1, dim, uniform(dim ** -0.5));
    const gates = parameters.create("gates", histories.itemCount, 1, constant(0.5));
    const output = linear(parameters, "output", dim, 1, { bias: null });
    const biases = parameters.create("biases", histories.itemCount, 1, logShares(histories));
    const sharedScores = (): Tensor => add(output(items), biases);

    /** What a history adds to the shared score of each of its items: γᵢ·(w·zᵢ − sᵢ). */
    function personal(windows: History[], shared: Tensor): { cells: Groups; values: Tensor } {
      const graphs = itemGraphs(windows);
      const { nodes, rows, edges, stepStart } = graphs;
      const edgeWeights = column(edges.weights);
      let x = gather(items, rows.members);
      for (const { project, norm } of convolutions)
        x = relu(norm(project(gather(x, edges, edgeWeights)), rows.weights));
      const along = attend(x, graphs);
      const updated = segmentSums(multiply(along(stepWeight), along(transpose(output.weight))), stepStart);
      const change = subtract(updated, gather(shared, nodes.members));
      return { cells: nodes, values: multiply(gather(gates, nodes.members), change) };
    }

    /** The mean of softplus(s) − y·s over all items, as that of the shared scores plus what each history changes. */
    function crossEntropy(windows: History[], targets: Groups): Tensor {
      const shared = sharedScores();
      const { cells, values } = personal(windows, shared);
      const before = gather(shared, cells.members);
      const wanted = windows.map((_, n) => new Set(targets.members.subarray(targets.start[n], targets.start[n + 1])));
      const labels = column(ownersOf(cells.start).map((n, node) => Number(wanted[n].has(cells.members[node]))));
      const ofShared = subtract(multiply(sum(softplus(shared)), windows.length), sum(gather(shared, targets.members)));
      const changes = subtract(subtract(softplus(add(before, values)), softplus(before)), multiply(values, labels));
      return divide(add(ofShared, sum(changes)), windows.length * items.rows);
    }

    return {
      scores(queries) {
        const [windows, shared] = [queries.map(({ history }) => window(history)), sharedScores()];
        return catalogueScores({
          states: filled(windows.length, 1, 1),
          items: shared,
          extra: personal(windows, shared),
        });
      },
      objective: () => customerObjective(histories, window, "last", crossEntropy),
      optimizer: { afterEpoch: slowDownOnPlateau() },
    };
  },
});
