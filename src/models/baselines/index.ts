import type { ModelDefinition } from "../model.js";

export const learnedBaselines: ModelDefinition[] = [];
