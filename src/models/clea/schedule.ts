import { Optimizer, type Tensor } from "../../compute/index.js";
import { range } from "../../runtime/arrays.js";
import { Random } from "../../runtime/random.js";
import type { FitContext, Predictor, Shop, Weights } from "../model.js";
import { nextBaskets } from "../neural/examples.js";
import type { Parameters } from "../neural/parameters.js";
import { train, Trainer } from "../neural/training.js";
import { batchOf, drawBatches } from "./batches.js";
import { anchorLoss, denoisingLoss, type Phase } from "./losses.js";
import type { Clea, Encoder } from "./network.js";
import type { CleaOptions, EncoderOptions } from "./options.js";
import { anchorPredictor, cleaPredictor } from "./scoring.js";

/** Validation scores this many customers, in the second stage each on a shortlist of this many items. */
const VALIDATED_CUSTOMERS = 1400;
const VALIDATED_ITEMS = 30;

/** What both stages are given. */
export interface Training {
  name: string;
  parameters: Parameters;
  shop: Shop;
  context: FitContext;
}

/** The first stage: the encoder learns from whole histories. Returns the best weights, and how many epochs ran. */
export async function pretrain(
  encoder: Encoder,
  { name, parameters, shop, context }: Training,
  options: EncoderOptions,
): Promise<{ weights: Weights; epochs: number }> {
  const baskets = nextBaskets(shop.histories);
  const loss = (batch: Int32Array): Tensor => {
    const runs = Array.from(batch, (basket) => ({ basket, items: baskets.target(basket) }));
    return anchorLoss(encoder, batchOf(baskets, runs, options.maxBaskets));
  };
  const network = {
    name,
    parameters,
    predictor: () => anchorPredictor(encoder, options.maxBaskets),
    validationLimit: VALIDATED_CUSTOMERS,
  };
  let epochs = 0;
  const settings = { ...options, afterEpoch: () => epochs++ };
  const weights = await train(network, { count: baskets.count, loss }, settings, context);
  return { weights, epochs };
}

type Annealing = Pick<CleaOptions, "temperature" | "finalTemperature" | "annealEvery" | "annealRate">;

/** τ after `batches` batches: whenever the batch count t is a multiple of `annealEvery`, τ ← max(floor, τ·exp(−rate·t)). */
export function annealed(batches: number, options: Annealing): number {
  const steps = Math.floor(batches / options.annealEvery);
  const decay = Math.exp((-options.annealRate * options.annealEvery * steps * (steps + 1)) / 2);
  return Math.max(options.finalTemperature, options.temperature * decay);
}

/** A protocol's sampled candidates are shortlisted too: `allows` names them. */
function validatingPredictor(clea: Clea, { ranker }: Shop, { maxBaskets }: CleaOptions): Predictor {
  const { score } = cleaPredictor(clea, ranker, { maxBaskets, shortlist: VALIDATED_ITEMS });
  return { score: (queries) => score(queries.map((query) => ({ ...query, candidates: undefined }))) };
}

/**
 * The second stage, from epoch `done` on: the generator and the encoder train in turn, each with its own optimiser,
 * or together in the joint variant. It stops after `patience` cycles without a better validation score.
 */
async function trainDenoising(clea: Clea, training: Training, options: CleaOptions, done: number): Promise<Weights> {
  const { name, parameters, shop, context } = training;
  const { epochs, batchSize, maxBaskets } = options;
  const baskets = nextBaskets(shop.histories);
  const predictor = (): Predictor => validatingPredictor(clea, shop, options);
  const trainer = new Trainer({ name, parameters, predictor, validationLimit: VALIDATED_CUSTOMERS }, context);
  trainer.epochs = done;
  const phases: Phase[] = clea.joint ? ["joint"] : ["generator", "encoder"];
  const optimizers = phases.map((phase) => new Optimizer(parametersOf(parameters, phase), options));
  const phaseEpochs = Math.min(options.phaseEpochs ?? 1, Math.ceil((epochs - done) / phases.length));
  const random = new Random(context.seed, "batches");
  // Annealing counts the batches of a full epoch, so that an epoch of sampled examples cools as far.
  const allBatches = range(baskets.count).reduce((sum, basket) => sum + baskets.target(basket).length, 0) / batchSize;

  while (trainer.epochs < epochs && trainer.sinceBest < options.patience * phaseEpochs) {
    const epoch = trainer.epochs - done;
    const turn = Math.floor(epoch / phaseEpochs) % phases.length;
    const phase = phases[turn];
    // Each generator epoch starts hot again, and the encoder trains at the floor.
    const epochsAnnealed = { generator: 0, encoder: Infinity, joint: epoch }[phase];
    const batches = drawBatches(baskets, options, random);
    const loss = ([index]: Int32Array, _: Random, share: number): Tensor => {
      clea.generator.temperature.data[0] = annealed((epochsAnnealed + share) * allBatches, options);
      return denoisingLoss(clea, batchOf(baskets, batches[index], maxBaskets), phase, options);
    };
    const targets = new Set(batches.flat().map(({ basket }) => basket)).size;
    await trainer.epoch({ count: batches.length, targets, loss }, optimizers[turn], 1, phase !== "generator");
  }
  return trainer.finish();
}

/** Both stages, in `epochs` epochs at most. Pretraining leaves at least half of them to the second stage. */
export async function trainClea(clea: Clea, training: Training, options: CleaOptions): Promise<Weights> {
  if (!options.pretrainEpochs) return trainDenoising(clea, training, options, 0);
  const most = Math.min(options.pretrainEpochs, Math.ceil(options.epochs / 2));
  const { weights, epochs } = await pretrain(clea.encoder, training, { ...options, epochs: most });
  training.parameters.restore(weights);
  return trainDenoising(clea, training, options, epochs);
}

/** The parameters that a phase updates. The temperature is never among them. */
function parametersOf(parameters: Parameters, phase: Phase): Tensor[] {
  return parameters.list((name) => (phase === "joint" ? name !== "temperature" : name.startsWith(phase)));
}
