import { Parameters } from "../models/neural/parameters.js";
import { resolveOptions } from "../models/options.js";
import type { OptionValues } from "../models/model.js";
import { infer } from "../compute/index.js";
import type { Histories } from "../data/histories.js";
import { Random } from "../runtime/random.js";
import { range } from "../runtime/arrays.js";
import { lossAndGradients } from "./gradients.js";
import { toHistories } from "./histories.js";

/** Ragged in every way: repeats, a customer with one basket, one with none, and an item that nobody bought. */
export const RAGGED = [[[0, 1, 2], [1, 3], [0, 1, 4], [2]], [[5]], [], [[3, 4], [3, 4, 5], [0]], [[6], [1, 6]]];
export const raggedShop = toHistories(RAGGED, 8);

/** A learned baseline's network before training, with shorthands for its scores and for its loss on all examples. */
export function untrained(
  model,
  given: OptionValues = {},
  histories: Histories = raggedShop,
  parameters = new Parameters({ seed: 1 }),
) {
  const network = model.network(parameters, histories, resolveOptions(model, { dim: 4, ...given }));
  const objective = network.objective();
  const loss = (seed = 1) => objective.loss(range(objective.count), new Random(seed, "samples"), 0);
  return {
    parameters,
    objective,
    loss,
    /** The values of one parameter, to read or to overwrite. */
    values: (name: string) => parameters.list((other) => other === name)[0].data,
    scores: (baskets: number[][], customer?: number) => [
      ...infer(() =>
        network.scores([{ history: baskets.map((items) => ({ items: Int32Array.from(items) })), customer, k: 1 }]),
      ).data,
    ],
    trainingLoss: () => lossAndGradients([], loss).loss,
  };
}
