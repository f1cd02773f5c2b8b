import type { Histories } from "../../data/histories.js";

/** The parts of a row of features, in order, with their widths. */
export const PARTS = {
  counts: 4,
  rhythm: 12,
  quantities: 2,
  customer: 7,
  item: 6,
  trends: 7,
  similar: 2,
  together: 1,
  following: 1,
  calendar: 8,
  visit: 8,
};
export type Part = keyof typeof PARTS;

const WIDTH = Object.values(PARTS).reduce((a, b) => a + b);

export const START = {} as Record<Part, number>;
Object.entries(PARTS).reduce((start, [part, width]) => (START[part as Part] = start) + width, 0);

/** Without dates, rows end before the two parts that need them. */
export const widthOf = ({ days }: Histories): number => (days ? WIDTH : START.calendar);

/** The features that depend on the item alone, from `START.item` on. */
export const ITEM_WIDTH = PARTS.item + PARTS.trends;

/** Where, among those, the shop's usual gap between purchases of the item is. */
export const LOG_GAP = 5;

/** What can be hidden from the network: each part, and sets of parts that stand in for one another. */
export const ABLATIONS: Record<string, Part[]> = {
  nothing: [],
  ...Object.fromEntries(Object.keys(PARTS).map((part) => [part, [part]])),
  habits: ["counts", "rhythm", "calendar"],
  crowd: ["similar", "together", "following"],
};
