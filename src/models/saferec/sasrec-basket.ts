import { z } from "zod";
import { add, column, dropout, empty, gather, lastOf, ownersOf, relu, tanh, type Tensor } from "../../compute/index.js";
import type { Groups } from "../../runtime/arrays.js";
import { defineModel } from "../model.js";
import { layerNorm, linear, transformer, type Start } from "../neural/layers.js";
import { option, trainingOptions } from "../neural/options.js";
import { constant, normal, xavierUniform, type Parameters } from "../neural/parameters.js";
import { fitAndLoad, type Scorer } from "./network.js";

export const sharedOptions = {
  dim: option.dim.default(64),
  layers: option.layers.default(1),
  heads: option.heads.default(1),
  maxBaskets: option.maxBaskets.default(32),
  dropout: option.dropout.default(0.3),
  embeddingDeviation: z
    .number()
    .positive()
    .max(10)
    .default(0.02)
    .describe("the standard deviation that embedding tables start with; the authors' code has 1"),
  targets: z
    .enum(["all", "sampled"])
    .default("all")
    .describe("an epoch's targets: every basket after a customer's first, or a random one per customer"),
  averaged: z
    .boolean()
    .default(true)
    .describe("validate and keep the weights' average over an epoch, not their last values"),
  ...trainingOptions,
  batchSize: option.batchSize.default(256),
};

export const sharedSearch = {
  heads: { values: [1, 2, 4] },
  layers: { values: [1, 2, 4] },
  dim: { values: [32, 64, 128, 256] },
  maxBaskets: { values: [32, 64, 128, 256] },
};

export const XAVIER: Start = { weight: xavierUniform, bias: constant(0) };

/** 1/√#B for each item of each basket B: the multi-hot vector scaled to length 1. */
function unitWeights({ start, members }: Groups): Tensor {
  const weights = empty(members.length, 1);
  for (let basket = 0; basket + 1 < start.length; basket++) {
    const weight = 1 / Math.sqrt(start[basket + 1] - start[basket]);
    for (let entry = start[basket]; entry < start[basket + 1]; entry++) weights.data[entry] = weight;
  }
  return weights;
}

/** score(i) = u·I₁[i], where u is read from a causal transformer at the customer's newest basket. */
export function sasrecScorer(
  parameters: Parameters,
  itemCount: number,
  options: z.output<z.ZodObject<typeof sharedOptions>>,
): Scorer {
  const { dim, maxBaskets } = options;
  const embedding = normal(options.embeddingDeviation);
  const basketIn = linear(parameters, "basket.in", itemCount, dim, XAVIER);
  const basketOut = linear(parameters, "basket.out", dim, dim, XAVIER);
  const positions = parameters.create("positions", maxBaskets, dim, embedding);
  const inputNorm = layerNorm(parameters, "input.norm", dim, 1e-5);
  const encoder = transformer(parameters, "encoder", { ...options, ...XAVIER, inner: dim });
  const userIn = linear(parameters, "user.in", dim, dim, XAVIER);
  const userOut = linear(parameters, "user.out", dim, dim, XAVIER);
  const items = parameters.create("items", itemCount, dim, embedding);

  return () =>
    ({ start, baskets, slots }) => {
      const bags = gather(basketIn.weight, baskets, unitWeights(baskets)); // [baskets, d]
      const codes = basketOut(tanh(add(bags, basketIn.bias!)));
      const places = gather(positions, slots, column(slots.map(Math.sign))); // slot 0 is fixed at zero
      const inputs = dropout(inputNorm(add(codes, places)), options.dropout);
      const causal = { from: ownersOf(start).map((customer) => start[customer]), to: slots.map((_, row) => row + 1) };
      const newest = encoder(inputs, causal, lastOf(start)); // [customers, d]
      return { states: userOut(relu(userIn(newest))), items };
    };
}

/** SASRec*, the baseline of the SAFERec paper: SAFERec without its frequency module. */
export const sasrecBasket = defineModel({
  ...fitAndLoad("sasrec-basket", sasrecScorer),
  summary: "A transformer over whole baskets: the SAFERec paper's SASRec*.",
  options: sharedOptions,
  search: sharedSearch,
});
