import { parentPort, workerData } from "node:worker_threads";
import { takeCuts, type Assignment } from "./replay.js";
import { planReplays } from "./schedule.js";

const assignment: Assignment = workerData;
const { histories, targets, seed } = assignment;

for await (const [index, part] of takeCuts(assignment, planReplays(histories, targets, seed))) {
  const pages = part.examples.features.pages.map(({ buffer }) => buffer as ArrayBuffer);
  parentPort!.postMessage([index, part], pages);
}
