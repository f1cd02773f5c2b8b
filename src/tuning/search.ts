import type { ModelDefinition, OptionValues, SearchRange } from "../models/model.js";
import { describeOptions, resolveOptions } from "../models/options.js";
import { InputError } from "../runtime/errors.js";
import { DEFAULT_SEED } from "../runtime/random.js";
import { counted } from "../runtime/text.js";
import { axisOf, gridPoints, type Grid } from "./space.js";
import { proposals, type Observation } from "./tpe.js";
import type { Tuning } from "./tuning.js";

export interface SearchOptions {
  /** Options that stay fixed. */
  options?: OptionValues;
  /** How many settings TPE tries (default: 30). The first is the defaults. */
  trials?: number;
  /**
   * How many of TPE's trials may run at once (default: 4). Each is chosen without the scores of the `parallel − 1`
   * before it, whether or not there are workers, so the search is the same on any number of them.
   */
  parallel?: number;
  /** Replaces the model's space. Every combination is tried, or with `trials` as many as that, chosen by TPE. */
  grid?: Grid;
  seed?: number;
}

const DEFAULT_TRIALS = 30;
export const DEFAULT_PARALLEL = 4;
export const MOST_TRIALS = 10_000;

interface SearchPlan extends Pick<Tuning, "search" | "space"> {
  count: number;
  /** How many proposals may be without a score. */
  parallel: number;
  /** The caller extends `trials`. Only they and the seed count, so a resumed search retraces its steps. */
  proposals(trials: readonly Observation[]): Iterable<OptionValues>;
}

/** Checks the options, so that a mistake shows before any work is done. */
export function planSearch(
  model: ModelDefinition,
  { options: fixed = {}, trials, parallel = DEFAULT_PARALLEL, grid, seed = DEFAULT_SEED }: SearchOptions,
): SearchPlan {
  const defaults = resolveOptions(model, fixed);
  const typed = grid && typedGrid(model, grid, fixed);
  const space = typed
    ? Object.fromEntries(Object.entries(typed).map(([key, values]) => [key, { values }]))
    : ownSpace(model, fixed);
  if (Object.keys(space).length === 0) {
    throw new InputError(
      `${model.name} has no option left to search. Choose another model, or name options with --grid.`,
    );
  }
  if (typed && trials === undefined) {
    const count = Object.values(typed).reduce((product, values) => product * values.length, 1);
    if (count > MOST_TRIALS)
      throw new InputError(`The grid has over ${counted(MOST_TRIALS, "point")}. Add --trials N.`);
    return { search: "grid", space, count, parallel: count, proposals: () => gridPoints(typed) };
  }
  const count = trials ?? DEFAULT_TRIALS;
  const axes = Object.entries(space).map(([key, range]) => axisOf(key, range));
  const first = grid ? undefined : Object.fromEntries(axes.map(({ key }) => [key, defaults[key]]));
  const settings = { count, parallel, seed, first };
  return { search: "tpe", space, count, parallel, proposals: (scored) => proposals(axes, scored, settings) };
}

function ownSpace(model: ModelDefinition, fixed: OptionValues): Record<string, SearchRange> {
  const described = describeOptions(model);
  const ignored = model.ignored?.(resolveOptions(model, fixed)) ?? [];
  const free = Object.entries(model.search).filter(([key]) => !Object.hasOwn(fixed, key) && !ignored.includes(key));
  return Object.fromEntries(
    free.map(([key, range]) => [key, described[key].type === "integer" ? { step: 1, ...range! } : range!]),
  );
}

function typedGrid(model: ModelDefinition, grid: Grid, fixed: OptionValues): Grid {
  const entries = Object.entries(grid).map(([key, values]) => {
    if (Object.hasOwn(fixed, key)) throw new InputError(`${key} is in both --set and --grid. Keep one of them.`);
    return [key, [...new Set(values.map((value) => resolveOptions(model, { [key]: value })[key]))]];
  });
  return Object.fromEntries(entries);
}
