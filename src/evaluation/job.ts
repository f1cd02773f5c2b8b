import { fitModel, loadPredictor, shopOf } from "../models/fit.js";
import { QUERY_BATCH, type Epoch, type FitContext, type OptionValues, type Shop } from "../models/model.js";
import { findModel } from "../models/registry.js";
import { AUTO_DEPTH, bestBasketSize } from "../ranking/basket-size.js";
import { range } from "../runtime/arrays.js";
import { checkpoint, type Task } from "../runtime/task.js";
import { emptyLists, meanMetric, rankTargets, type Lists } from "./lists.js";
import { PROTOCOLS } from "./protocols.js";
import type { Split } from "./split.js";
import { pickTargets } from "./targets.js";

/** What the jobs of one comparison or search share. */
export type JobData = Omit<Split, "origin">;

/** One unit of work on a split. Like the split and the result, it is plain data that `v8.serialize` can carry. */
export interface Job {
  model: string;
  /** Resolved. */
  options: OptionValues;
  seed: number;
  /** How long the lists are. */
  k: number;
  /** Also keeps the scores, which are probabilities, and sizes each basket by them. */
  forecast?: boolean;
}

export interface JobResult {
  lists: Lists;
  epochs: Epoch[];
  fitSeconds: number;
  scoreSeconds: number;
}

export type JobRunner = (job: Job, task: Task) => Promise<JobResult>;

/** Fits a model to the training baskets and makes its list for every test basket. */
export async function runJob(split: JobData, job: Job, task: Task = {}): Promise<JobResult> {
  const model = findModel(job.model);
  const lists = emptyLists(split.test, job.forecast ? Math.max(job.k, AUTO_DEPTH) : job.k);
  if (job.forecast)
    lists.forecast = { probabilities: new Float32Array(lists.items.length), sizes: lists.lengths.slice() };

  const started = performance.now();
  const shop = shopOf(split.training);
  const validate = model.stopsEarly ? prescribedValidation(split, shop) : undefined;
  const { weights, epochs } = await fitModel(model, shop, job.options, { ...task, seed: job.seed, validate });
  const predictor = loadPredictor(model, shop, job.options, weights);
  const fitted = performance.now();

  let n = 0;
  for (const { items, scores, expectedSize } of rankTargets(predictor, shop.ranker, split.test, lists.depth)) {
    lists.lengths[n] = items.length;
    lists.items.set(items, n * lists.depth);
    if (lists.forecast) {
      lists.forecast.probabilities.set(scores, n * lists.depth);
      lists.forecast.sizes[n] = bestBasketSize(scores.slice(0, AUTO_DEPTH), expectedSize);
    }
    if (n++ % QUERY_BATCH === 0) await checkpoint(task, `${model.name}: scoring`, n, lists.lengths.length);
  }
  return { lists, epochs, fitSeconds: (fitted - started) / 1000, scoreSeconds: (performance.now() - fitted) / 1000 };
}

/** The protocol's own objective on its own validation baskets, whatever cut-offs the user asked for. */
function prescribedValidation({ validation, facts }: JobData, { ranker }: Shop): FitContext["validate"] {
  if (!validation) return undefined;
  const { objective, k } = PROTOCOLS[facts.protocol];
  return (predictor, limit = Infinity) => {
    const targets = pickTargets(validation, range(Math.min(limit, validation.customers.length)));
    const lists = Array.from(rankTargets(predictor, ranker, targets, k[0]), ({ items }) => items);
    return meanMetric(targets, lists, objective, k[0]);
  };
}
