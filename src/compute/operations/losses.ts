import type { Groups } from "../../runtime/arrays.js";
import { accumulate, needsGradient, record, untracked } from "../autograd.js";
import { keptColumns, NO_INDICES, NO_MATRIX } from "../backends/kernels.js";
import { singly } from "../groups.js";
import { empty, kernels, requireShapes, type Tensor } from "../tensor.js";
import { multiply, softplus, subtract } from "./elementwise.js";
import { matmul, sum } from "./products.js";
import { flatten } from "./shapes.js";
import { cellPositions } from "./sparse.js";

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

/** ln softmax(logits) at each example's target items (a group per example, or one item each): [targets, 1]. */
export function logProbabilities({ states, items, bias, extra }: Logits, wanted: Groups | Int32Array): Tensor {
  const { start, members } = wanted instanceof Int32Array ? singly(wanted) : wanted;
  requireShapes(start.length - 1 === states.rows, `logProbabilities of ${start.length - 1} examples`, states);
  const cells = [extra?.cells.start ?? new Int32Array(start.length), extra?.cells.members ?? NO_INDICES] as const;
  const inputs = [states, items, bias, extra?.values];
  const result = empty(members.length, 1);
  if (members.length === 0) return result;
  const kept = needsGradient(inputs) ? empty(states.rows, keptColumns(items.rows)) : NO_MATRIX;
  const logits = [states, items, bias ?? NO_MATRIX, ...cells, extra?.values ?? NO_MATRIX] as const;
  kernels().catalogueSoftmax(result, kept, ...logits, start, members);

  return record(result, inputs, (gradient) => {
    const addToItems = items.gradient !== undefined;
    const ofItems = items.tracked ? (items.gradient ??= empty(items.rows, items.columns)) : NO_MATRIX;
    const [ofStates, ofExtra] = [empty(states.rows, states.columns), empty(cells[1].length, 1)];
    const ofBias = empty(1, bias?.tracked ? items.rows : 0);
    const outputs = [ofStates, ofItems, addToItems, ofBias, ofExtra] as const;
    kernels().catalogueSoftmaxGradient(...outputs, gradient, kept, states, items, ...cells, start, members);
    accumulate(states, ofStates);
    if (bias) accumulate(bias, ofBias);
    if (extra) accumulate(extra.values, ofExtra);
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
