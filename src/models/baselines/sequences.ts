import { column, gather, type Tensor } from "../../compute/index.js";
import { customerCount, historyLength, historyOf, type Histories, type History } from "../../data/histories.js";
import { range, type Groups } from "../../runtime/arrays.js";
import type { Random } from "../../runtime/random.js";
import type { Objective } from "../neural/training.js";
import { sequencesOf } from "../neural/sequences.js";

/** Row g is the mean of the table's rows in group g. */
export function gatherMean(table: Tensor, { start, members }: Groups): Tensor {
  const shares = new Float64Array(members.length);
  for (let group = 0; group + 1 < start.length; group++) {
    shares.fill(1 / (start[group + 1] - start[group]), start[group], start[group + 1]);
  }
  return gather(table, { start, members }, column(shares));
}

/** The mean of each run of rows `start[g] … start[g + 1])`. */
export const segmentMeans = (x: Tensor, start: Int32Array): Tensor => gatherMean(x, { start, members: range(x.rows) });

/** The part of a history that a model reads. */
export type Window = (history: History) => History;

/** The newest whole baskets within both limits. The very newest always stays, cut short if it alone is too large. */
export function newest(maxBaskets: number, maxItems = Infinity): Window {
  return (history) => {
    let first = history.length - 1;
    let room = maxItems - history[first].items.length;
    if (room < 0) return [{ items: history[first].items.subarray(0, maxItems) }];
    while (first > 0 && history.length - first < maxBaskets && (room -= history[first - 1].items.length) >= 0) first--;
    return history.slice(first);
  };
}

/**
 * One example per returning customer: the window before their last basket. The targets are that last basket, or the
 * basket after every step of the window.
 */
export function customerObjective(
  histories: Histories,
  window: Window,
  steps: "last" | "every",
  loss: (windows: History[], targets: Groups, random: Random) => Tensor,
): Objective {
  const customers = range(customerCount(histories)).filter((customer) => historyLength(histories, customer) >= 2);
  function exampleAt(example: number): { inputs: History; targets: History } {
    const history = historyOf(histories, customers[example]);
    const inputs = window(history.slice(0, -1));
    return { inputs, targets: history.slice(steps === "last" ? -1 : -inputs.length) };
  }
  return {
    count: customers.length,
    targets: customers.reduce((sum, _, example) => sum + exampleAt(example).targets.length, 0),
    loss(batch, random) {
      const examples = Array.from(batch, exampleAt);
      const windows = examples.map(({ inputs }) => inputs);
      return loss(windows, sequencesOf(examples.map(({ targets }) => targets)).baskets, random);
    },
  };
}
