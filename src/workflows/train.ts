import { basketCount, type Histories } from "../data/histories.js";
import type { Orders } from "../data/orders.js";
import { fitModel, loadPredictor, shopOf, STOPPING_SHARE, validationOn } from "../models/fit.js";
import { FEWEST_HELD_OUT, holdOutLastBaskets, holdOutNewestDays, type Holdout } from "../models/holdout.js";
import type { Epoch, ModelDefinition, OptionValues } from "../models/model.js";
import { resolveOptions } from "../models/options.js";
import { DEFAULT_MODEL, findModel } from "../models/registry.js";
import { InputError } from "../runtime/errors.js";
import type { Task } from "../runtime/task.js";
import { measureGain, type Gain } from "./gain.js";
import { TrainedModel } from "./trained-model.js";

export interface TrainOptions extends Task {
  model?: string;
  options?: OptionValues;
  seed?: number;
}

export interface Training {
  model: TrainedModel;
  epochs: Epoch[];
}

export const DEFAULT_SEED = 1;

/** The most of a dated shop's baskets that are held out to measure the gain. */
const NEWEST_SHARE = 0.15;

/** A model that learned from a smaller share of the baskets than this is fitted again on all of them. */
const NEARLY_ALL = 0.97;

/**
 * Trains a model and measures it against "most often bought" on baskets that it did not learn from. Those baskets
 * are part of every history in the result.
 * @example
 * const { model } = await train(await readOrders("orders.csv"), { model: "saferec", options: { dim: 128 } });
 */
export async function train(orders: Orders, settings: TrainOptions = {}): Promise<Training> {
  const { model: name = DEFAULT_MODEL, options: given, seed = DEFAULT_SEED, ...task } = settings;
  const definition = findModel(name);
  const options = resolveOptions(definition, given);
  const { histories } = orders;
  if (basketCount(histories) === 0) throw new InputError("There are no orders to train on.");
  const finish = ({ weights, epochs }: Awaited<ReturnType<typeof fitModel>>, gain?: Gain): Training => ({
    model: new TrainedModel({ name, options, seed, orders, weights, gain }),
    epochs,
  });
  const fitAll = (): ReturnType<typeof fitModel> => fitModel(definition, shopOf(histories), options, { ...task, seed });

  const holdout = chooseHoldout(definition, histories, seed);
  if (holdout.customers.length < FEWEST_HELD_OUT) return finish(await fitAll());

  const refit = !definition.stopsEarly && basketCount(holdout.training) < NEARLY_ALL * basketCount(histories);
  const shop = shopOf(holdout.training);
  const fit = await fitModel(definition, shop, options, {
    ...task,
    onNotice: refit ? undefined : task.onNotice,
    seed,
    validate: definition.stopsEarly ? validationOn(holdout) : undefined,
  });
  const gain = measureGain(holdout, loadPredictor(definition, shop, options, fit.weights), shop);
  return finish(refit ? await fitAll() : fit, gain);
}

function chooseHoldout(definition: ModelDefinition, histories: Histories, seed: number): Holdout {
  if (definition.stopsEarly) return holdOutLastBaskets(histories, STOPPING_SHARE, seed);
  const newest = histories.days && holdOutNewestDays(histories, histories.days, NEWEST_SHARE, seed);
  return newest && newest.customers.length >= FEWEST_HELD_OUT ? newest : holdOutLastBaskets(histories, 1, seed);
}
