import type { Groups } from "../../runtime/arrays.js";
import { accumulate, record } from "../autograd.js";
import { empty, kernels, requireShapes, type Tensor } from "../tensor.js";
import { dropout, multiply } from "./elementwise.js";
import { reshape } from "./shapes.js";
import { gather, pairDots } from "./sparse.js";

/** The softmax of each run of elements `start[g] … start[g + 1])`. */
export function segmentSoftmax(x: Tensor, start: Int32Array): Tensor {
  const y = empty(x.rows, x.columns);
  kernels().softmax(y, empty(start.length - 1, 1), x, start);
  return record(y, [x], (gradient) => {
    kernels().softmaxGradient(gradient, y, start);
    accumulate(x, gradient);
  });
}

/** Which keys each query sees. Every head counts as a row of its own: head h of row r is row r·heads + h. */
export interface AttentionPattern extends Groups {
  heads: number;
}

/**
 * Query q sees the keys `from[q] … to[q])`. With sequences laid end to end, `from` is where the query's sequence
 * begins, and `to` is q + 1 for causal attention, or where its basket or its sequence ends.
 */
export function attentionPattern(from: ArrayLike<number>, to: ArrayLike<number>, heads: number): AttentionPattern {
  const start = new Int32Array(from.length * heads + 1);
  for (let query = 0, row = 0; query < from.length; query++) {
    for (let head = 0; head < heads; head++, row++) start[row + 1] = start[row] + to[query] - from[query];
  }
  const members = new Int32Array(start[start.length - 1]);
  for (let query = 0, entry = 0; query < from.length; query++) {
    for (let head = 0; head < heads; head++) {
      for (let key = from[query], end = to[query]; key < end; key++) members[entry++] = key * heads + head;
    }
  }
  return { start, members, heads };
}

/** softmax(q·kᵀ/√(width of a head))·v for each head, with dropout on the weights; the heads end up side by side. */
export function attention(q: Tensor, k: Tensor, v: Tensor, pattern: AttentionPattern, dropoutRate = 0): Tensor {
  const { heads, start } = pattern;
  requireShapes(k.rows === v.rows && q.columns % heads === 0 && v.columns % heads === 0, "attention", q, k, v);
  const split = (x: Tensor): Tensor => reshape(x, x.rows * heads, x.columns / heads);
  const scores = pairDots(split(multiply(q, (q.columns / heads) ** -0.5)), split(k), pattern);
  const weights = dropout(segmentSoftmax(scores, start), dropoutRate);
  return reshape(gather(split(v), pattern, weights), q.rows, v.columns);
}
