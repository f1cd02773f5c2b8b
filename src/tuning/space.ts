import type { OptionValues, SearchRange } from "../models/model.js";

type Value = OptionValues[string];

export type Grid = Record<string, readonly Value[]>;

/** One option's range, laid out on (0, 1). */
export interface Axis {
  key: string;
  /** How many values there are, where they have no order. */
  categories?: number;
  valueAt(position: number): Value;
  /** A value outside the range takes the nearest place, or any if there is no order. */
  positionOf(value: Value): number;
}

export function axisOf(key: string, range: SearchRange): Axis {
  return { key, ...("values" in range ? listed(range.values) : between(range)) };
}

function listed(given: readonly Value[]): Omit<Axis, "key"> {
  const numeric = given.every((value) => typeof value === "number");
  const values: readonly Value[] = numeric ? given.toSorted((a, b) => a - b) : given;
  const indexOf = (value: Value): number =>
    numeric ? values.findLastIndex((other) => other <= value) : values.indexOf(value);
  return {
    categories: numeric ? undefined : values.length,
    valueAt: (position) => values[Math.min(values.length - 1, Math.floor(position * values.length))],
    positionOf: (value) => (Math.max(0, indexOf(value)) + 0.5) / values.length,
  };
}

function between({ min, max, step, log }: Exclude<SearchRange, { values: unknown }>): Omit<Axis, "key"> {
  const [scale, unscale] = log ? [Math.log, Math.exp] : [Number, Number];
  // Half a step beyond each end gives the end values their full share.
  const margin = (step ?? 0) / 2;
  const [low, high] = [scale(log ? Math.max(min - margin, min / 2) : min - margin), scale(max + margin)];
  const clamp = (value: number): number => Math.min(max, Math.max(min, value));
  return {
    valueAt(position) {
      const exact = unscale(low + position * (high - low));
      const rounded = step ? (min + step * Math.round((exact - min) / step)).toPrecision(12) : exact.toPrecision(4);
      return clamp(Number(rounded));
    },
    positionOf: (value) => (scale(clamp(Number(value))) - low) / (high - low || 1),
  };
}

/** Every combination, the last key changing fastest. */
export function gridPoints(grid: Grid): OptionValues[] {
  return Object.entries(grid).reduce<OptionValues[]>(
    (points, [key, values]) => points.flatMap((point) => values.map((value) => ({ ...point, [key]: value }))),
    [{}],
  );
}
