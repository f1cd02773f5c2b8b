import { InputError } from "../runtime/errors.js";
import { cadence } from "./cadence/cadence.js";
import { gpPop } from "./counting/gp-pop.js";
import { personal } from "./counting/personal.js";
import { popular } from "./counting/popular.js";
import { neighbourModels } from "./neighbours/index.js";
import { learnedBaselines } from "./baselines/index.js";
import { saferecModels } from "./saferec/index.js";
import { cleaModels } from "./clea/index.js";
import type { ModelDefinition } from "./model.js";

const registry: ModelDefinition[] = [
  cadence,
  popular,
  personal,
  gpPop,
  ...neighbourModels,
  ...learnedBaselines,
  ...saferecModels,
  ...cleaModels,
];

export const DEFAULT_MODEL = cadence.name;

/** "Most often bought", which every comparison includes. */
export const YARDSTICK = gpPop.name;

export function registeredModels(): readonly ModelDefinition[] {
  return registry;
}

export function findModel(name: string): ModelDefinition {
  const model = registry.find((candidate) => candidate.name === name);
  if (model) return model;
  throw new InputError(`There is no model "${name}". Choose one of: ${registry.map((m) => m.name).join(", ")}.`);
}

/** Makes a model of one's own available by name to `train`, `evaluate`, `tune` and `loadModel` in this process. */
export function registerModel(model: ModelDefinition): void {
  if (registry.some(({ name }) => name === model.name)) {
    throw new InputError(`A model named "${model.name}" is already registered. Choose another name.`);
  }
  registry.push(model);
}
