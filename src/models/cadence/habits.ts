import type { History } from "../../data/histories.js";

/** What a purchase still counts for with each basket since. */
const BASKET_DECAYS = [0.5, 0.75, 0.9, 0.97];

/** The days after which a purchase counts half. */
export const DAY_HALF_LIVES = [7, 30, 120];

/** Per basket and per day. `Math.exp` is several times as fast as a power. */
const LOG_DECAYS = [...BASKET_DECAYS.map(Math.log), ...DAY_HALF_LIVES.map((days) => -Math.LN2 / days)];

const FAVOURITES = 25;

/** −0 makes V8 store the array as doubles from the start, sparing every copy a conversion. */
const NO_COUNTS = LOG_DECAYS.map(() => -0);

/** One customer's record with one item. Positions count baskets from the oldest; days are 0 without dates. */
export class Habit {
  count = 0;
  lastPosition = 0;
  lastDay = 0;
  /** Bit j is set if the basket j before the newest holds the item, for the last 31 baskets. */
  recent = 0;
  /** Decayed counts, by {@link BASKET_DECAYS} and then by {@link DAY_HALF_LIVES}. */
  readonly decayed = NO_COUNTS.slice();
  /** Σ 1/(size of the basket): high for an item that the customer comes for. */
  presence = 0;
  lastQuantity = 1;
  totalQuantity = 0;
  lastGapDays = 0;

  constructor(
    readonly item: number,
    readonly firstPosition: number,
    readonly firstDay: number,
  ) {}
}

/** A history, summed up by item. */
export class Habits {
  readonly byItem = new Map<number, Habit>();
  readonly baskets: number;
  readonly lastDay: number;
  /** The mean number of days between visits; 0 with one visit or no dates. */
  readonly gapDays: number;
  readonly lastGapDays: number;
  readonly meanSize: number;
  /** The mean basket size, with newer baskets weighing more. */
  readonly recentSize: number;
  /** The share of purchases that were repeats, with newer baskets weighing more. */
  readonly repeatShare: number;
  /** What each decayed count would be for an item in every basket. */
  readonly fullCounts = NO_COUNTS.slice();

  /** The items with the highest decayed counts: what the customer is like. */
  readonly favourites: { item: number; weight: number }[];

  constructor(history: History) {
    const baskets = (this.baskets = history.length);
    const dayAt = (position: number): number => history[Math.max(0, position)]?.day ?? 0;
    this.lastDay = dayAt(baskets - 1);
    this.gapDays = (this.lastDay - dayAt(0)) / Math.max(1, baskets - 1);
    this.lastGapDays = this.lastDay - dayAt(baskets - 2);
    const weights = [...this.fullCounts];
    let [purchases, recentPurchases, recentRepeats] = [0, 0, 0];
    const owned: Habit[] = [];
    for (let position = 0; position < baskets; position++) {
      const { items, quantities, day = 0 } = history[position];
      const age = baskets - 1 - position;
      for (let index = 0; index < weights.length; index++) {
        weights[index] = Math.exp(LOG_DECAYS[index] * (index < BASKET_DECAYS.length ? age : this.lastDay - day));
        this.fullCounts[index] += weights[index];
      }
      purchases += items.length;
      recentPurchases += weights[1] * items.length;
      for (let line = 0; line < items.length; line++) {
        let habit = this.byItem.get(items[line]);
        if (habit) {
          recentRepeats += weights[1];
          habit.lastGapDays = day - habit.lastDay;
        } else {
          habit = new Habit(items[line], position, day);
          this.byItem.set(habit.item, habit);
          owned.push(habit);
        }
        habit.count++;
        habit.lastPosition = position;
        habit.lastDay = day;
        if (age < 31) habit.recent |= 1 << age;
        for (let index = 0; index < weights.length; index++) habit.decayed[index] += weights[index];
        habit.presence += 1 / items.length;
        habit.lastQuantity = quantities ? quantities[line] : 1;
        habit.totalQuantity += habit.lastQuantity;
      }
    }
    this.meanSize = purchases / Math.max(1, baskets);
    this.recentSize = recentPurchases / Math.max(1, this.fullCounts[1]);
    this.repeatShare = recentRepeats / Math.max(1, recentPurchases);
    this.favourites = owned
      .map(({ item, decayed }) => ({ item, weight: decayed[1] }))
      .sort((a, b) => b.weight - a.weight)
      .slice(0, FAVOURITES);
  }
}
