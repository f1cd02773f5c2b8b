import type { ModelDefinition } from "../model.js";

export const cleaModels: ModelDefinition[] = [];
