import { Optimizer, releaseMemory, type OptimizerSettings, type Tensor } from "../../compute/index.js";
import { chunks, range } from "../../runtime/arrays.js";
import { InputError } from "../../runtime/errors.js";
import { Random } from "../../runtime/random.js";
import { checkpoint } from "../../runtime/task.js";
import type { FitContext, Predictor, Weights } from "../model.js";
import type { TrainingOptions } from "./options.js";
import type { Parameters } from "./parameters.js";

/** What is minimised, over examples numbered from 0. */
export interface Objective {
  count: number;
  /** How many target baskets an epoch holds, where that is not `count`. */
  targets?: number;
  /** The mean loss of a batch. `random` is for sampling; `done` is the share of the epoch that came before. */
  loss(batch: Int32Array, random: Random, done: number): Tensor;
}

export interface Network {
  name: string;
  parameters: Parameters;
  /** Answers with the current values of the parameters. Without it, nothing is validated. */
  predictor?(): Predictor;
  /** Validate on this many customers only. */
  validationLimit?: number;
  /** Validate and keep each epoch's average parameters, which are free of the noise of its last steps. */
  averaged?: boolean;
}

/** How many times an epoch the parameters enter their average. The nth time weighs n. */
const AVERAGE_SAMPLES = 20;

/** Runs epochs, and remembers the parameters that validated best. {@link train} is the usual way to drive it. */
export class Trainer {
  /** How many epochs have run. */
  epochs = 0;
  /** How many validations in a row have brought no improvement. */
  sinceBest = 0;
  private best?: { score: number; weights: Weights };
  private readonly random: Random;

  constructor(
    private readonly network: Network,
    private readonly context: FitContext,
  ) {
    this.random = new Random(context.seed, "training");
  }

  /** One pass over the examples in random order, then validation unless that is switched off. Returns the mean loss. */
  async epoch(objective: Objective, optimizer: Optimizer, batchSize: number, validated = true): Promise<number> {
    const { network, context, random } = this;
    const { count, targets = count } = objective;
    if (count === 0) {
      throw new InputError(
        `${network.name} learns from customers who came back, and no customer has a second basket. Use gp-pop instead.`,
      );
    }
    const stage = `${network.name}: epoch ${++this.epochs}`;
    const began = performance.now();
    const average = validated && context.validate && network.averaged ? network.parameters.save() : undefined;
    let [done, loss, samples] = [0, 0, 0];
    for (const batch of chunks(random.shuffle(range(count)), batchSize)) {
      await checkpoint(context, stage, done, count);
      loss += (optimizer.step(() => objective.loss(batch, random, done / count), random) * batch.length) / count;
      if (!Number.isFinite(loss)) throw this.diverged();
      done += batch.length;
      if (average && done * AVERAGE_SAMPLES >= (samples + 1) * count) {
        network.parameters.blendInto(average, 2 / (++samples + 1));
      }
    }
    const seconds = (performance.now() - began) / 1000;
    await checkpoint(context, stage, count, count);
    context.onEpoch({ seconds, examples: targets, loss, validation: validated ? this.validate(average) : undefined });
    return loss;
  }

  /** Ends training with the parameters that validated best, or the last ones if nothing was validated. */
  finish(): Weights {
    releaseMemory();
    const weights = this.best?.weights ?? this.network.parameters.save();
    if (Object.values(weights).some((values) => !values.every(Number.isFinite))) throw this.diverged();
    return weights;
  }

  private validate(average?: Weights): number | undefined {
    const { network, context } = this;
    if (!context.validate || !network.predictor) return undefined;
    const current = network.parameters.save();
    if (average) network.parameters.restore(average);
    const score = context.validate(network.predictor(), network.validationLimit);
    if (average) network.parameters.restore(current);
    const best = this.best?.score ?? -Infinity;
    this.sinceBest = score > best ? 0 : this.sinceBest + 1;
    // A few customers' lists often stay the same while the model still learns, so a tie goes to the later epoch.
    if (score >= best) this.best = { score, weights: average ?? current };
    return score;
  }

  private diverged(): InputError {
    return new InputError(
      `Training ${this.network.name} diverged in epoch ${this.epochs}: the loss is no longer a finite number. ` +
        "Set a lower learningRate.",
    );
  }
}

/** An epoch of a small shop is a few steps, too few to judge by: no training stops before it has taken this many. */
const FEWEST_STEPS = 200;

export interface TrainingSettings extends TrainingOptions, OptimizerSettings {
  /** Called after each epoch, for a learning-rate schedule. */
  afterEpoch?(loss: number, optimizer: Optimizer): void;
}

/**
 * Trains all parameters until validation has not improved for `patience` epochs, and returns the best. A shop too
 * small to validate on gets `patience` epochs. Both go on to {@link FEWEST_STEPS}, and neither past `epochs`.
 */
export async function train(
  network: Network,
  objective: Objective,
  settings: TrainingSettings,
  context: FitContext,
): Promise<Weights> {
  const { epochs, patience, batchSize } = settings;
  const trainer = new Trainer(network, context);
  const optimizer = new Optimizer(network.parameters.list(), settings);
  const fewestEpochs = FEWEST_STEPS / Math.ceil(objective.count / batchSize);
  const stalled = (): boolean => (context.validate ? trainer.sinceBest : trainer.epochs) >= patience;
  while (trainer.epochs < epochs && (trainer.epochs < fewestEpochs || !stalled())) {
    const loss = await trainer.epoch(objective, optimizer, batchSize);
    settings.afterEpoch?.(loss, optimizer);
  }
  return trainer.finish();
}
