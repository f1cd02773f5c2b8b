import { itemSales, type Histories } from "../data/histories.js";
import { Ranker } from "../ranking/ranker.js";
import { mean } from "../runtime/arrays.js";
import type { Task } from "../runtime/task.js";
import { FEWEST_HELD_OUT, holdOutLastBaskets, holdoutAccuracy, type Holdout } from "./holdout.js";
import type { Epoch, FitContext, ModelDefinition, OptionValues, Predictor, Shop, Weights } from "./model.js";
import { openWorld } from "./open-world.js";

/** The share of customers whose last basket decides when training stops. */
export const STOPPING_SHARE = 0.1;

export function shopOf(histories: Histories): Shop {
  const sales = itemSales(histories);
  return { histories, sales, ranker: new Ranker(sales) };
}

export interface FitSettings extends Task {
  seed: number;
  /** Validation on baskets outside `shop`. Without it, a model that stops early sets some of `shop` aside. */
  validate?: FitContext["validate"];
}

export interface Fit {
  weights: Weights;
  epochs: Epoch[];
}

/** Trains a model with resolved `options`. */
export async function fitModel(
  model: ModelDefinition,
  shop: Shop,
  options: OptionValues,
  settings: FitSettings,
): Promise<Fit> {
  let { validate } = settings;
  if (model.stopsEarly && !validate) {
    const holdout = holdOutLastBaskets(shop.histories, STOPPING_SHARE, settings.seed);
    validate = validationOn(holdout);
    if (validate) shop = shopOf(holdout.training);
  }
  const epochs: Epoch[] = [];
  const weights = await model.fit?.(shop, options, { ...settings, validate, onEpoch: (epoch) => epochs.push(epoch) });
  return { weights: weights ?? {}, epochs };
}

/** The mean of Recall and NDCG on the held-out baskets, if there are enough of them to stop by. */
export function validationOn(holdout: Holdout): FitContext["validate"] {
  if (holdout.customers.length < FEWEST_HELD_OUT) return undefined;
  const shop = shopOf(holdout.training);
  return (predictor, limit) => {
    const { recall, ndcg } = holdoutAccuracy(holdout, predictor, shop, limit);
    return (mean(recall) + mean(ndcg)) / 2;
  };
}

/** A predictor that answers any history, also an empty one or one with items that came after training. */
export function loadPredictor(model: ModelDefinition, shop: Shop, options: OptionValues, weights: Weights): Predictor {
  const predictor = model.load(shop, options, weights);
  return model.openWorld ? predictor : openWorld(predictor, shop);
}
