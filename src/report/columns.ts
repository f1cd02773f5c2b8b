import type { ModelResult } from "../evaluation/comparison.js";
import type { Evaluation } from "../evaluation/evaluation.js";
import { isAccuracy } from "../evaluation/metrics.js";
import type { ProtocolName } from "../evaluation/protocols.js";
import { figure, isSignificant } from "../evaluation/verdict.js";

/** An evaluation as `evaluate --json` prints it, which is all that a table needs. */
export type Results = Omit<Evaluation, "details">;

/** Under a paper's protocol, the columns of that paper's table. */
const HEADLINE: Record<ProtocolName, string[]> = {
  last: ["recall", "ndcg", "novelty"],
  time: ["recall", "ndcg", "novelty"],
  saferec: ["recall", "ndcg", "ndcg-hits", "novelty"],
  clea: ["recall", "precision", "f1", "ndcg"],
};

/** The metrics of the main table, such as "recall@10". */
export function headlineMetrics({ protocol, k, metric }: Results): string[] {
  const keys = HEADLINE[protocol].flatMap((name) => k.map((cutoff) => `${name}@${cutoff}`));
  return keys.includes(metric) ? keys : [metric, ...keys];
}

/** "tied" means not significantly worse than the best. */
export function standing({ versusBest, metrics }: ModelResult, key: string): "best" | "tied" | undefined {
  if (!isAccuracy(key) || !Number.isFinite(metrics[key])) return undefined;
  if (!versusBest[key]) return "best";
  return isSignificant(versusBest[key]) ? undefined : "tied";
}

/** "only one basket: 1,559; …", or "" if everyone was scored. */
export function skippedText({ skipped }: Pick<Results, "skipped">): string {
  return Object.entries(skipped)
    .map(([reason, count]) => `${reason}: ${count.toLocaleString("en-US")}`)
    .join("; ");
}

export function formatSeconds(seconds: number | null): string {
  return seconds === null ? "" : seconds.toFixed(seconds < 10 ? 2 : 0);
}

/** For a model with probabilities, how good they are; otherwise "". */
export function forecastText({ model, calibration, autoSize }: ModelResult): string {
  if (!calibration || !autoSize) return "";
  const { f1, meanSize, bestFixed } = autoSize;
  return (
    `${model} has a calibration error of ${figure(calibration.error)}. Its baskets of automatic size ` +
    `(${meanSize.toFixed(1)} items on average) have an F1 of ${figure(f1)}, against ${figure(bestFixed.f1)} ` +
    `at the best fixed size, ${bestFixed.k}.`
  );
}
