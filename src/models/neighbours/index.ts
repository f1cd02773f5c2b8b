import type { ModelDefinition } from "../model.js";

export const neighbourModels: ModelDefinition[] = [];
