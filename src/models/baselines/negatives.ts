import {
  add,
  detach,
  exp,
  gatherMax,
  log,
  reshape,
  rowSums,
  softplus,
  subtract,
  type Tensor,
} from "../../compute/index.js";
import { range, type Groups } from "../../runtime/arrays.js";
import type { Random } from "../../runtime/random.js";

/**
 * For each item of each basket, `count` items drawn uniformly from outside that basket. Where a basket holds the whole
 * catalogue, each item is its own negative, which gives no gradient.
 */
export function drawNegatives({ start, members }: Groups, count: number, itemCount: number, random: Random): Groups {
  const negatives = new Int32Array(members.length * count);
  for (let basket = 0; basket + 1 < start.length; basket++) {
    const [first, end] = [start[basket], start[basket + 1]];
    const outside = itemCount - (end - first);
    for (let entry = first * count; entry < end * count; entry++) {
      // The n-th item outside the basket, found by stepping over the basket's ascending items.
      let item = random.below(outside);
      for (let inside = first; inside < end && members[inside] <= item; inside++) item++;
      negatives[entry] = outside > 0 ? item : members[Math.floor(entry / count)];
    }
  }
  return { start: start.map((position) => position * count), members: negatives };
}

/**
 * softplus(ln Σⱼ exp(sⱼ) − sᵢ) for each target item i and its run of negatives j: [targets, 1]. With one negative each
 * this is Bayesian personalised ranking, −ln σ(sᵢ − sⱼ); with more it is a sampled softmax.
 */
export function rankingLosses(score: (items: Groups) => Tensor, targets: Groups, negatives: Groups): Tensor {
  const [positive, negative] = [score(targets), score(negatives)];
  const count = negative.rows / positive.rows;
  const runs = { start: range(positive.rows + 1).map((target) => target * count), members: range(negative.rows) };
  const peaks = gatherMax(detach(negative), runs);
  const logSums = add(peaks, log(rowSums(exp(subtract(reshape(negative, positive.rows, count), peaks)))));
  return softplus(subtract(logSums, positive));
}
