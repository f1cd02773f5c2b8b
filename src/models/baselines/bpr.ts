import { softplus, subtract, type Tensor } from "../../compute/index.js";
import type { Groups } from "../../runtime/arrays.js";
import type { Random } from "../../runtime/random.js";

/**
 * For each item of each basket, one item drawn uniformly from outside that basket. Where a basket holds the whole
 * catalogue, each item is its own negative, which gives no gradient.
 */
export function drawNegatives({ start, members }: Groups, itemCount: number, random: Random): Groups {
  const negatives = members.slice();
  for (let basket = 0; basket + 1 < start.length; basket++) {
    const end = start[basket + 1];
    const outside = itemCount - (end - start[basket]);
    for (let entry = start[basket]; outside > 0 && entry < end; entry++) {
      // The n-th item outside the basket, found by stepping over the basket's ascending items.
      let item = random.below(outside);
      for (let inside = start[basket]; inside < end && members[inside] <= item; inside++) item++;
      negatives[entry] = item;
    }
  }
  return { start, members: negatives };
}

/** Bayesian personalised ranking: −ln σ(sᵢ − sⱼ) for each target item i and a negative j of its own, [targets, 1]. */
export function bprLosses(
  score: (items: Groups) => Tensor,
  targets: Groups,
  itemCount: number,
  random: Random,
): Tensor {
  return softplus(subtract(score(drawNegatives(targets, itemCount, random)), score(targets)));
}
