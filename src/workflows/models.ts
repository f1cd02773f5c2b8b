import type { SearchRange } from "../models/model.js";
import { describeOptions, type OptionDescription } from "../models/options.js";
import { DEFAULT_MODEL, registeredModels } from "../models/registry.js";

export interface ModelDescription {
  name: string;
  summary: string;
  default: boolean;
  options: Record<string, OptionDescription>;
  /** What `tune` tries. */
  search: Record<string, SearchRange | undefined>;
}

/** Every registered model with its options. */
export function models(): ModelDescription[] {
  return registeredModels().map((model) => ({
    name: model.name,
    summary: model.summary,
    default: model.name === DEFAULT_MODEL,
    options: describeOptions(model),
    search: model.search,
  }));
}
