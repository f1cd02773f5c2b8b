import { z } from "zod";

/** The options that learned models share, each still to be given its default: `dim: option.dim.default(64)`. */
export const option = {
  dim: z.int().min(1).max(1024).describe("the width of embeddings and hidden layers"),
  layers: z.int().min(1).max(12).describe("how many layers the encoder has"),
  heads: z.int().min(1).max(64).describe("attention heads; they must divide dim"),
  maxBaskets: z.int().min(1).max(1024).describe("how many of a customer's newest baskets the model sees"),
  dropout: z.number().min(0).max(0.9).describe("the share of activations dropped in training"),
  weightDecay: z.number().min(0).max(1).describe("L2 decay: this times each weight is added to its gradient"),
  epochs: z.int().min(1).max(10_000).describe("the most passes over the training examples"),
  patience: z.int().min(1).max(10_000).describe("stop after this many epochs without a better validation score"),
  batchSize: z.int().min(1).max(16_384).describe("training examples per step"),
  learningRate: z.number().positive().max(10).describe("the optimiser's step size"),
};

/** What the training loop reads. A model spreads these into its options, and overrides the defaults that differ. */
export const trainingOptions = {
  epochs: option.epochs.default(100),
  patience: option.patience.default(5),
  batchSize: option.batchSize.default(128),
  learningRate: option.learningRate.default(1e-3),
};

export type TrainingOptions = z.output<z.ZodObject<typeof trainingOptions>>;
