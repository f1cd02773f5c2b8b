import { basketRows } from "../basket-table.js";
import type { CustomerBasket, RecommendOptions } from "../recommend.js";
import { rowsAsText, type TextFormat } from "../table-file.js";
import type { ModelContents } from "../trained-model.js";

export interface TextLayout {
  columns: string[];
  format: TextFormat;
}

/** What every thread needs. Each takes the next shard that nobody has, and the main thread writes them in order. */
export interface Assignment extends TextLayout {
  contents: ModelContents;
  options: RecommendOptions;
  /** Shared: how many shards have been {@link TAKEN} and {@link WRITTEN}. */
  counters: Int32Array;
}

export const TAKEN = 0;
export const WRITTEN = 1;

/** No thread works further ahead of the output than this many shards, so a slow reader costs no memory. */
export const LOOK_AHEAD = 64;

export function shardText(baskets: CustomerBasket[], { columns, format }: TextLayout): string {
  return rowsAsText(baskets.flatMap(basketRows), columns, format);
}

/** The options without their callbacks, which cannot leave the thread. */
export function plainOptions({ k, only, unavailable, at, explain }: RecommendOptions): RecommendOptions {
  return { k, only, unavailable, at, explain };
}
