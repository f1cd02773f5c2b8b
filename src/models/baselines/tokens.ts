import { z } from "zod";
import {
  add,
  basketCrossEntropy,
  divide,
  dropout,
  gather,
  ownersOf,
  type Logits,
  type Tensor,
} from "../../compute/index.js";
import type { Groups } from "../../runtime/arrays.js";
import { layerNorm, transformer } from "../neural/layers.js";
import { option } from "../neural/options.js";
import { constant, normal, type Parameters } from "../neural/parameters.js";
import type { Sequences } from "../neural/sequences.js";

export const maxItems = z.int().min(1).max(2000).describe("how many of a customer's newest purchases the model sees");

/** The options of a transformer that reads one token per purchase. */
export const tokenOptions = {
  dim: option.dim.default(64),
  layers: option.layers.default(2),
  heads: option.heads.default(2),
  maxBaskets: option.maxBaskets.default(20),
  maxItems: maxItems.default(200),
  dropout: option.dropout.default(0.5),
};

/** How the transformers' parameters start. */
export const SMALL_NORMAL = { weight: normal(0.02), bias: constant(0) };

/** The cross-entropy of whole target baskets, per target item. */
export const itemCrossEntropy = (logits: Logits, targets: Groups): Tensor =>
  divide(basketCrossEntropy(logits, targets), targets.members.length);

/**
 * A transformer over drop(LN(token + position)). The tokens of a basket share one position, counted from the start of
 * their sequence. A token sees the whole sequence, or, if `causal`, its own basket and the earlier ones.
 */
export function tokenEncoder(
  parameters: Parameters,
  tokens: Tensor,
  causal: boolean,
  options: z.output<z.ZodObject<typeof tokenOptions>>,
): (sequences: Sequences, wanted?: Int32Array) => Tensor {
  const { dim, maxBaskets, dropout: rate } = options;
  const positions = parameters.create("positions", maxBaskets, dim, SMALL_NORMAL.weight);
  const norm = layerNorm(parameters, "input", dim);
  const blocks = transformer(parameters, "block", { ...options, ...SMALL_NORMAL, inner: 4 * dim });
  return ({ baskets, start }, wanted) => {
    const [basketOf, sequenceOf] = [ownersOf(baskets.start), ownersOf(start)];
    const steps = basketOf.map((basket) => basket - start[sequenceOf[basket]]);
    const from = basketOf.map((basket) => baskets.start[start[sequenceOf[basket]]]);
    const to = basketOf.map((basket) => baskets.start[causal ? basket + 1 : start[sequenceOf[basket] + 1]]);
    const x = dropout(norm(add(gather(tokens, baskets.members), gather(positions, steps))), rate);
    return blocks(x, { from, to }, wanted);
  };
}
