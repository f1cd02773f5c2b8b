/**
 * The tree-structured Parzen estimator (Bergstra et al., 2011), with one joint density over all
 * options. It models where the good trials lie, l(x), and where the others lie, g(x), and tries the x with the highest l/g.
 */
import type { OptionValues } from "../models/model.js";
import { Random } from "../runtime/random.js";
import type { Axis } from "./space.js";

/** Higher is better; a failed trial has NaN. */
export interface Observation {
  values: OptionValues;
  score: number;
}

const RANDOM_TRIALS = 8;
const GOOD_SHARE = 0.15;
const CANDIDATES = 24;
/** When this many random points in a row have been tried before, the space counts as exhausted. */
const MOST_DRAWS = 5000;

/**
 * Up to `count` settings, beginning with `first`. Setting n reads `scored` up to n − parallel. The settings in between
 * may still be running, and count as failures meanwhile, which keeps simultaneous trials apart.
 */
export function* proposals(
  axes: readonly Axis[],
  scored: readonly Observation[],
  { count, parallel, seed, first }: { count: number; parallel: number; seed: number; first?: OptionValues },
): Generator<OptionValues> {
  const proposed: OptionValues[] = [];
  for (let n = 0; n < count; n++) {
    const earlier = proposed.map((values, m) => ({ values, score: m + parallel <= n ? scored[m].score : NaN }));
    const values = n === 0 && first ? first : suggest(axes, earlier, new Random(seed, `trial ${n}`));
    if (!values) return;
    proposed.push(values);
    yield values;
  }
}

/** The next values to try, never ones that were tried. Undefined when there are no others. */
function suggest(axes: readonly Axis[], trials: readonly Observation[], random: Random): OptionValues | undefined {
  const valuesAt = (point: number[]): OptionValues =>
    Object.fromEntries(axes.map((axis, index) => [axis.key, axis.valueAt(point[index])]));
  const pointOf = (values: OptionValues): number[] => axes.map((axis) => axis.positionOf(values[axis.key]));
  const nameOf = (values: OptionValues): string => JSON.stringify(axes.map(({ key }) => values[key]));
  const tried = new Set(trials.map(({ values }) => nameOf(values)));
  const isNew = (values: OptionValues): boolean => !tried.has(nameOf(values));

  const goodCount = Math.ceil(GOOD_SHARE * trials.filter(({ score }) => !Number.isNaN(score)).length);
  if (trials.length >= RANDOM_TRIALS && goodCount > 0) {
    const merit = ({ score }: Observation): number => (Number.isNaN(score) ? -Number.MAX_VALUE : score);
    const ranked = trials.toSorted((a, b) => merit(b) - merit(a)).map(({ values }) => pointOf(values));
    const [good, others] = [ranked.slice(0, goodCount), ranked.slice(goodCount)].map((points) => parzen(axes, points));
    const candidates = Array.from({ length: CANDIDATES }, () => valuesAt(good.sample(random))).filter(isNew);
    const ratios = candidates.map(pointOf).map((point) => good.density(point) / others.density(point));
    if (candidates.length > 0) return candidates[ratios.indexOf(Math.max(...ratios))];
  }
  for (let draw = 0; draw < MOST_DRAWS; draw++) {
    const values = valuesAt(axes.map(() => random.uniform()));
    if (isNew(values)) return values;
  }
  return undefined;
}

/** An equal mixture of the uniform density and one kernel on each point. */
function parzen(
  axes: readonly Axis[],
  points: readonly number[][],
): { sample(random: Random): number[]; density(point: number[]): number } {
  // Scott's rule: kernels narrow as points accumulate. A category is left with probability `stray`.
  const width = 0.15 * points.length ** (-1 / (axes.length + 4));
  const stray = 2 * width;
  const normal = (distance: number): number =>
    Math.exp(-0.5 * (distance / width) ** 2) / (width * Math.sqrt(2 * Math.PI));
  // Kernels are mirrored at 0 and 1, so that they lose no mass at the ends of a range.
  const kernel = ({ categories }: Axis, x: number, centre: number): number =>
    categories
      ? stray + (x === centre ? (1 - stray) * categories : 0)
      : normal(x - centre) + normal(x + centre) + normal(2 - x - centre);
  const mirrored = (x: number): number => 1 - Math.abs(1 - (Math.abs(x) % 2));
  return {
    sample(random) {
      const centre: number[] | undefined = points[random.below(points.length + 1)];
      return axes.map(({ categories }, index) => {
        if (!centre || (categories && random.uniform() < stray)) return random.uniform();
        return categories ? centre[index] : mirrored(centre[index] + width * random.normal());
      });
    },
    density(point) {
      const around = (centre: number[]): number =>
        axes.reduce((product, axis, index) => product * kernel(axis, point[index], centre[index]), 1);
      return points.reduce((sum, centre) => sum + around(centre), 1) / (points.length + 1);
    },
  };
}
