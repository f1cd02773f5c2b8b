import { basketCount, customerCount, historiesBefore, type Histories } from "../../data/histories.js";
import { range } from "../../runtime/arrays.js";
import { Random } from "../../runtime/random.js";

/** One replay of the past: the shop as it stood at a cut, and later baskets to predict from there. */
export interface Replay {
  /** The baskets before the cut, copied when asked for. */
  past: () => Histories;
  /** Those that are `checked` are kept from the network. */
  targets: { customer: number; position: number; checked: boolean }[];
  /** Its part of all targets, and of all checks. */
  targetShare: number;
  checkShare: number;
  /** A stream of its own, so that replays can run in any order. */
  random: Random;
}

const MOST_CUTS = 10;
const MOST_CHECKS = 2000;

/** A cut costs a pass over all purchases, so a large shop gets one only for each {@link TARGETS_PER_CUT}. */
const LARGE_SHOP = 1_000_000;
const TARGETS_PER_CUT = 4000;

/** Above 1, cuts lie closer together towards the present, whose replays are most like the real question. */
const CROWDING = 1.3;

/** Targets come from at least this newest share of the baskets, so that a large shop's span more than a day or two. */
const SHORTEST_WINDOW = 0.15;

/** A cut has at least this share of the baskets before it. */
const SHORTEST_PAST = 0.1;

/**
 * Picks up to `mostTargets` of the newest baskets as targets, and a cut before each; the newest replay comes first.
 * Time is the calendar where there is one. Otherwise it is the distance from the end of each customer's history, so
 * that the newest cut takes off everyone's last basket, just as the data lacks everyone's next.
 */
export function planReplays(histories: Histories, mostTargets: number, seed: number): Replay[] {
  const random = new Random(seed, "examples");
  const { customerStart, days } = histories;
  const customers = range(customerCount(histories));
  const clock = days ?? new Int32Array(basketCount(histories));
  const repeatVisits = new Int32Array(clock.length);
  let visits = 0;
  for (const customer of customers) {
    const [first, end] = [customerStart[customer], customerStart[customer + 1]];
    for (let basket = first; basket < end; basket++) {
      if (!days) clock[basket] = basket - end;
      if (basket > first) repeatVisits[visits++] = clock[basket];
    }
  }
  const earliest = clock.toSorted()[Math.floor(SHORTEST_PAST * clock.length)];
  const times = repeatVisits
    .subarray(0, visits)
    .filter((time) => time > earliest)
    .sort();
  const window = times.subarray(-Math.max(mostTargets, Math.ceil(SHORTEST_WINDOW * times.length)));
  if (window.length === 0) return [];
  const affordable = histories.items.length < LARGE_SHOP ? MOST_CUTS : Math.ceil(mostTargets / TARGETS_PER_CUT);
  const cutCount = Math.min(MOST_CUTS, affordable);
  const cuts = [
    ...new Set(
      Array.from(
        { length: cutCount },
        (_, cut) => window[Math.floor(window.length * (1 - ((cut + 1) / cutCount) ** CROWDING))],
      ),
    ),
  ];
  const taken = mostTargets / (times.length - times.indexOf(window[0]));

  const chosen = cuts.map((): Replay["targets"] => []);
  for (const customer of customers) {
    for (let basket = customerStart[customer] + 1; basket < customerStart[customer + 1]; basket++) {
      if (clock[basket] < window[0] || random.uniform() > taken) continue;
      const newest = cuts.findIndex((cut) => cut <= clock[basket]);
      // A model can be asked at any time between two visits, so any cut between them will do.
      const between = cuts.filter((cut) => cut <= clock[basket] && cut > clock[basket - 1]).length;
      chosen[newest + random.below(between)].push({
        customer,
        position: basket - customerStart[customer],
        checked: false,
      });
    }
  }
  const all = chosen.flat();
  const checkRate = Math.max(0.1, Math.min(0.3, 300 / all.length));
  const checks = all.filter(() => random.uniform() < checkRate).slice(0, MOST_CHECKS);
  for (const target of checks) target.checked = true;
  return chosen
    .map((targets, index) => ({
      past: () => historiesBefore(histories, clock, cuts[index]),
      targets,
      targetShare: targets.length / all.length,
      checkShare: targets.filter(({ checked }) => checked).length / checks.length,
      random: new Random(seed, `examples/${index}`),
    }))
    .filter(({ targets }) => targets.length > 0);
}
