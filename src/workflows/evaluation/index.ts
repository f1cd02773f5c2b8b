export type { ModelResult } from "../../evaluation/comparison.js";
export type { Evaluation } from "../../evaluation/evaluation.js";
export type { SplitOptions } from "../../evaluation/split.js";
export type { Trial, Tuning } from "../../tuning/tuning.js";
export { evaluate, type EvaluateOptions, type ModelChoice } from "./evaluate.js";
export { exportSplit } from "./export-split.js";
export type { OutsideLists } from "./outside-lists.js";
export { tune, type TuneOptions } from "./tune.js";
export { writePerCustomer, writeReport, writeResults } from "./write-results.js";
