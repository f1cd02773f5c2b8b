import { z } from "zod";
import { option } from "../neural/options.js";

/** The options of the network without its generator. */
export const encoderOptions = {
  preset: z
    .enum(["quick", "authors"])
    .default("quick")
    .describe("the defaults listed here, or the authors' settings, which take far longer to train"),
  dim: option.dim.default(64),
  maxBaskets: option.maxBaskets.default(32),
  head: z
    .enum(["tied", "linear", "mlp"])
    .default("tied")
    .describe(
      "scores items by their embeddings, by vectors of their own (the paper), or by an MLP (the authors' code)",
    ),
  embeddingDeviation: z
    .number()
    .positive()
    .max(10)
    .default(0.7)
    .describe("the standard deviation that item embeddings start with"),
  dropout: option.dropout.default(0.2),
  weightDecay: option.weightDecay.default(0),
  learningRate: option.learningRate.default(4e-3),
  batchSize: option.batchSize
    .default(256)
    .describe("target baskets per step, or (history, item) examples once the generator takes part"),
  epochs: option.epochs.default(24).describe("the most epochs, of all stages together"),
  patience: option.patience
    .default(4)
    .describe("stop after this many epochs, or cycles of alternation, without a better validation score"),
};

const temperature = z.number().min(0.01).max(10_000);
const count = z.int().min(1).max(1e9);

export const denoisingOptions = {
  ...encoderOptions,
  epochExamples: count
    .default(40_000)
    .describe("the most (history, item) examples in an epoch with the generator, drawn afresh each time"),
  loss: z.enum(["code", "paper"]).default("code").describe("the loss of the authors' code, or that of the paper"),
  contrastShare: z
    .number()
    .positive()
    .max(1)
    .default(0.0625)
    .describe("the share of a batch's examples whose dropped items are scored too"),
  temperature: temperature.default(10).describe("the Gumbel-softmax temperature that annealing starts from"),
  finalTemperature: temperature.default(0.3).describe("the temperature's floor, at which the encoder trains"),
  annealEvery: count.default(500).describe("how many batches lie between two steps of annealing"),
  annealRate: z.number().min(0).max(1).default(1e-4).describe("a step at batch t cools by a factor of exp(−rate·t)"),
  shortlist: count.default(100).describe("how many items per customer are scored, unless the list is longer"),
};

/** The options of training in two stages, which the joint variant lacks. */
export const stageOptions = {
  pretrainEpochs: option.epochs.default(4).describe("the most epochs of training without the generator"),
  phaseEpochs: option.epochs.default(1).describe("how many epochs the generator and the encoder train in turn"),
};

export type EncoderOptions = z.output<z.ZodObject<typeof encoderOptions>>;
export type CleaOptions = z.output<z.ZodObject<typeof denoisingOptions>> &
  Partial<z.output<z.ZodObject<typeof stageOptions>>>;

/** The settings that the authors released for Instacart. They run every epoch, so patience never runs out. */
export const AUTHORS = {
  head: "mlp",
  embeddingDeviation: 1,
  weightDecay: 1e-5,
  learningRate: 1e-3,
  batchSize: 128,
  epochs: 48,
  patience: 48,
  pretrainEpochs: 10,
  phaseEpochs: 5,
  epochExamples: 1e9,
  contrastShare: 1,
  shortlist: 200,
} satisfies Partial<CleaOptions>;

export const encoderSearch = {
  dim: { values: [32, 64, 96, 128, 256] },
  learningRate: { min: 1e-5, max: 1e-2, log: true },
};

export const denoisingSearch = { ...encoderSearch, temperature: { values: [1, 5, 10, 100, 500, 1000] } };
