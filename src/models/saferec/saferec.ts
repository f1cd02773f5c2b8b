import { z } from "zod";
import {
  add,
  concatRows,
  gather,
  matmul,
  relu,
  sliceRows,
  subtract,
  tanh,
  transpose,
  zeros,
  type Tensor,
} from "../../compute/index.js";
import type { Groups } from "../../runtime/arrays.js";
import { defineModel } from "../model.js";
import { linear } from "../neural/layers.js";
import { normal, type Parameters } from "../neural/parameters.js";
import { fitAndLoad, type Scorer } from "./network.js";
import { sasrecScorer, sharedOptions, sharedSearch, XAVIER } from "./sasrec-basket.js";
import { pairsOf } from "./windows.js";

const ACTIVATIONS = { tanh, relu };

const options = {
  ...sharedOptions,
  maxFrequency: z
    .int()
    .min(0)
    .max(1024)
    .default(10)
    .describe("counts above this share one embedding (the paper's F_max); 0 leaves the count embedding out"),
  activation: z
    .enum(["tanh", "relu"])
    .default("tanh")
    .describe("of the frequency module: the paper has tanh, the authors' code relu"),
};

/** Each pair's slots, followed by its count f as row L + min(f, F_max) of a table of slots and counts. */
function slotsAndCounts({ start, members }: Groups, maxBaskets: number, maxFrequency: number): Groups {
  const rows = { start: new Int32Array(start.length), members: new Int32Array(members.length + start.length - 1) };
  for (let pair = 0, next = 0; pair + 1 < start.length; pair++) {
    for (let entry = start[pair]; entry < start[pair + 1]; entry++) rows.members[next++] = members[entry];
    rows.members[next++] = maxBaskets + Math.min(start[pair + 1] - start[pair], maxFrequency);
    rows.start[pair + 1] = next;
  }
  return rows;
}

/**
 * score(i) = u·I₁[i] + MLP([I₂[i] + F[f] ; h]), where h marks the slots whose basket holds i, and f counts them.
 *
 * For an item outside the window h and f are zero, so its MLP term is the same for all customers. The MLP therefore
 * runs once per item and once per pair in a window, not once per customer and item. The result is the same.
 */
export function saferecScorer(
  parameters: Parameters,
  itemCount: number,
  settings: z.output<z.ZodObject<typeof options>>,
): Scorer {
  const { dim, maxBaskets, maxFrequency } = settings;
  const [embedding, activation] = [normal(settings.embeddingDeviation), ACTIVATIONS[settings.activation]];
  const sequence = sasrecScorer(parameters, itemCount, settings);
  const items = parameters.create("frequency.items", itemCount, dim, embedding);
  const counts = maxFrequency > 0 && parameters.create("frequency.counts", maxFrequency + 1, dim, embedding);
  const first = linear(parameters, "frequency.first", dim + maxBaskets, dim, XAVIER);
  const second = linear(parameters, "frequency.second", dim, dim, XAVIER);
  // A bias here would shift all scores alike.
  const third = linear(parameters, "frequency.third", dim, 1, { ...XAVIER, bias: null });
  const afterFirst = (x: Tensor): Tensor => third(activation(second(activation(x))));

  return () => {
    // The first layer is linear, so it is applied to the tables, and a pair's input is a sum of their rows.
    const [ofEmbedding, ofSlots] = [sliceRows(first.weight, 0, dim), sliceRows(first.weight, dim, dim + maxBaskets)];
    const ofCounts = matmul(counts || zeros(1, dim), ofEmbedding, { bias: first.bias }); // [F_max + 1, d]
    const ofNoCount = sliceRows(ofCounts, 0, 1);
    const ofAbsentItems = matmul(items, ofEmbedding, { bias: ofNoCount }); // [items, d]
    const ofPresence = concatRows([ofSlots, subtract(ofCounts, ofNoCount)]);
    const absent = afterFirst(ofAbsentItems); // [items, 1]
    const sequenceLogits = sequence();

    return (windows) => {
      const pairs = pairsOf(windows, itemCount);
      const presence = gather(ofPresence, slotsAndCounts(pairs.slots, maxBaskets, maxFrequency)); // [pairs, d]
      const present = afterFirst(add(gather(ofAbsentItems, pairs.items.members), presence));
      const extra = { cells: pairs.items, values: subtract(present, gather(absent, pairs.items.members)) };
      return { ...sequenceLogits(windows), bias: transpose(absent), extra };
    };
  };
}

/** SAFERec: Self-Attention and Frequency Enriched Model for Next Basket Recommendation. */
export const saferec = defineModel({
  ...fitAndLoad("saferec", saferecScorer),
  summary: "A transformer over baskets, plus a network that reads how often and when each item was bought.",
  options,
  search: { ...sharedSearch, maxFrequency: { min: 1, max: 50, step: 1 } },
});
