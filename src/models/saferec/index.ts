import type { ModelDefinition } from "../model.js";

export const saferecModels: ModelDefinition[] = [];
