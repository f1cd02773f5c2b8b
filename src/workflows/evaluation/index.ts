export type { ModelResult } from "../../evaluation/comparison.js";
export type { Evaluation } from "../../evaluation/evaluation.js";
export type { SplitOptions } from "../../evaluation/split.js";
export { evaluate, type EvaluateOptions, type ModelChoice } from "./evaluate.js";
export type { OutsideLists } from "./outside-lists.js";
