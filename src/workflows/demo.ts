import { formatDay, today } from "../data/days.js";
import type { Orders } from "../data/orders.js";
import { ordersFrom } from "../data/records.js";
import { simulateShop } from "../data/simulate/shop.js";
import type { Evaluation } from "../evaluation/evaluation.js";
import { DEFAULT_MODEL, YARDSTICK } from "../models/registry.js";
import type { Task } from "../runtime/task.js";
import { due, type DueCustomer } from "./due.js";
import { evaluate } from "./evaluation/evaluate.js";
import { train } from "./train.js";
import type { TrainedModel } from "./trained-model.js";

export interface Demo {
  orders: Orders;
  evaluation: Evaluation;
  model: TrainedModel;
  /** The household most likely to order in the next three days. */
  next?: DueCustomer;
}

/** Simulates a grocery whose orders end yesterday, compares models on it, and trains the default one. */
export async function demo({ seed, ...task }: Task & { seed?: number } = {}): Promise<Demo> {
  const orders = ordersFrom(simulateShop({ seed, until: formatDay(today() - 1) }));
  const evaluation = await evaluate(orders, {
    ...task,
    seed,
    models: ["popular", YARDSTICK, "saferec", DEFAULT_MODEL],
    k: [10],
  });
  const { model } = await train(orders, { ...task, seed });
  const { value: next } = await due(model, { within: 3, k: "auto" }).next();
  return { orders, evaluation, model, next };
}
