import { range, type Groups } from "../../runtime/arrays.js";
import { accumulate, record, untracked } from "../autograd.js";
import { NO_INDICES, NO_MATRIX } from "../backends/kernels.js";
import { ownersOf } from "../groups.js";
import { empty, kernels, requireShapes, zeros, type Tensor } from "../tensor.js";
import { multiply, softplus, subtract } from "./elementwise.js";
import { accumulateProduct, matmul, sum } from "./products.js";
import { flatten, transpose } from "./shapes.js";
import { cellPositions, gather } from "./sparse.js";

/** Scores for a whole catalogue: states·itemsᵀ + bias + extra. */
export interface Logits {
  /** [examples, d] */
  states: Tensor;
  /** [catalogue, d] */
  items: Tensor;
  /** [1, catalogue] */
  bias?: Tensor;
  /** Added to single scores: group r of `cells` names items of example r, and `values` is [members, 1]. */
  extra?: { cells: Groups; values: Tensor };
}

/** The scores as a matrix [examples, catalogue], without a gradient: training goes through {@link logProbabilities}. */
export function catalogueScores({ states, items, bias, extra }: Logits): Tensor {
  const scores = untracked(() => matmul(states, items, { transposeB: true, bias }));
  if (!extra) return scores;
  const positions = cellPositions(extra.cells, items.rows);
  kernels().scatter(flatten(scores), extra.values, NO_INDICES, positions, NO_MATRIX);
  return scores;
}

/**
 * ln softmax(logits) at each example's target items (a group per example, or one item each): [targets, 1].
 *
 * The gradient of an example's logits is g − (Σg)·softmax, where g is the gradient at its targets. Only g/Σg is
 * subtracted from the stored softmax, and the factor −Σg goes onto the narrow side of each product, which spares a
 * pass over the whole matrix.
 */
export function logProbabilities(logits: Logits, targets: Groups | Int32Array): Tensor {
  const { states, items, bias, extra } = logits;
  const start = targets instanceof Int32Array ? range(targets.length + 1) : targets.start;
  requireShapes(start.length - 1 === states.rows, `logProbabilities of ${start.length - 1} examples`, states);
  const [positions, examples] = [cellPositions(targets, items.rows), ownersOf(start)];
  const wide = catalogueScores(logits);
  const result = gather(flatten(wide), positions);
  const logSums = empty(wide.rows, 1);
  const rowStart = range(wide.rows + 1).map((row) => row * wide.columns);
  kernels().softmax(wide, logSums, wide, rowStart);
  examples.forEach((example, target) => (result.data[target] -= logSums.data[example]));

  return record(result, [states, items, bias, extra?.values], (gradient) => {
    const factors = zeros(wide.rows, 1);
    examples.forEach((example, target) => (factors.data[example] -= gradient.data[target]));
    factors.data.forEach((factor, example) => {
      if (Math.abs(factor) > 1e-30) return;
      wide.row(example).fill(0);
      factors.data[example] = 1;
    });
    examples.forEach((example, target) => {
      wide.data[positions[target]] += gradient.data[target] / factors.data[example];
    });
    if (states.tracked) accumulate(states, multiply(matmul(wide, items), factors));
    accumulateProduct(items, wide, true, multiply(states, factors), false);
    if (bias) accumulateProduct(bias, transpose(factors), false, wide, false);
    if (extra?.values.tracked) {
      const weights = gather(factors, ownersOf(extra.cells.start));
      accumulate(extra.values, gather(flatten(wide), cellPositions(extra.cells, wide.columns), weights));
    }
  });
}

/** Σ over examples of #T·logsumexp(s) − Σ_{i∈T} sᵢ, where one softmax serves all items T of a target basket: [1, 1]. */
export const basketCrossEntropy = (logits: Logits, targets: Groups | Int32Array): Tensor =>
  multiply(sum(logProbabilities(logits, targets)), -1);

/** −y·ln σ(s) − (1 − y)·ln(1 − σ(s)) for each element, times its weight. */
export function binaryCrossEntropy(logits: Tensor, labels: Tensor, weights?: Tensor): Tensor {
  const losses = subtract(softplus(logits), multiply(logits, labels));
  return weights ? multiply(losses, weights) : losses;
}
