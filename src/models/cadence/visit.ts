import type { History } from "../../data/histories.js";
import { DAY_HALF_LIVES, Habits, type Habit } from "./habits.js";
import { ITEM_WIDTH, LOG_GAP, START, widthOf } from "./layout.js";
import type { Snapshot } from "./snapshot.js";

const { log } = Math;

/** Most arguments are 0, for which the library is no quicker than for others. */
const log1p = (x: number): number => (x === 0 ? 0 : Math.log1p(x));

type Row = Float32Array | Float64Array;

/** How many new items each source proposes. */
const BEST_SELLERS = 30;
const FROM_CROWD = 12;

/**
 * One customer's next visit, set against a snapshot of the shop. It uses the snapshot's scratch space, so it is good
 * until the next visit is made from the same snapshot.
 */
export class Visit {
  readonly habits: Habits;
  private readonly shared: Float32Array;
  private readonly fading: number[];

  /** `elapsed` is the number of days since the customer's last order, if the day of the visit is known. */
  constructor(
    private readonly snapshot: Snapshot,
    history: History,
    customer: number | undefined,
    private readonly elapsed: number | undefined,
  ) {
    const habits = (this.habits = new Habits(history));
    snapshot.similar.ask(habits.favourites, customer);
    snapshot.together.ask(habits.favourites);
    snapshot.following.ask(habits.favourites);
    this.shared = new Float32Array(widthOf(snapshot.shop.histories));
    this.shared.set(
      [
        log1p(habits.baskets),
        log1p(habits.meanSize),
        log1p(habits.recentSize),
        log1p(history.at(-1)?.items.length ?? 0),
        habits.repeatShare,
        log1p(habits.gapDays),
        log1p(habits.lastGapDays),
      ],
      START.customer,
    );
    this.shared[START.similar + 1] = snapshot.similar.closest;
    this.fading = DAY_HALF_LIVES.map((days) => 2 ** (-(elapsed ?? 0) / days));
    if (elapsed !== undefined)
      this.shared.set([1, log1p(elapsed), log((elapsed + 1) / (habits.gapDays + 1))], START.visit);
  }

  /** The customer's own items and the likeliest new ones: at least `k`, if so many are allowed. */
  shortlist(k: number, allows: (item: number) => boolean): number[] {
    const { similar, together, following, bestSellers } = this.snapshot;
    const own = this.habits.byItem;
    const chosen = new Set<number>();
    const isNew = (item: number): boolean => !own.has(item) && allows(item);
    for (const { votes } of [similar, together, following]) {
      for (const item of votes.leaders(FROM_CROWD, isNew)) chosen.add(item);
    }
    for (let rank = 0, wanted = Math.max(BEST_SELLERS, k); rank < bestSellers.length && wanted > 0; rank++) {
      if (!isNew(bestSellers[rank])) continue;
      chosen.add(bestSellers[rank]);
      wanted--;
    }
    return [...own.keys()].filter(allows).concat([...chosen]);
  }

  /** How large the customer's baskets are, as the calibration takes it. */
  get size(): number {
    return log1p(this.habits.recentSize);
  }

  /** The log-odds that counting gives: (times bought + the item's share of all baskets)/(baskets + 2). */
  counted(item: number): number {
    const count = (this.habits.byItem.get(item)?.count ?? 0) + (this.snapshot.facts.share[item] ?? 0);
    return log(count / (this.habits.baskets + 2 - count));
  }

  /** Writes the item's features into `rows` from `offset` on. */
  describe(item: number, rows: Row, offset: number): void {
    const { itemRows, similar, together, following, shop } = this.snapshot;
    const { itemCount } = shop.histories;
    const itemRow = Math.min(item, itemCount) * ITEM_WIDTH;
    rows.set(this.shared, offset);
    for (let column = 0; column < ITEM_WIDTH; column++) rows[offset + START.item + column] = itemRows[itemRow + column];
    if (item < itemCount) {
      rows[offset + START.similar] = log1p(200 * similar.votes.values[item]);
      rows[offset + START.together] = log1p(500 * together.votes.values[item]);
      rows[offset + START.following] = log1p(500 * following.votes.values[item]);
    }
    const habit = this.habits.byItem.get(item);
    if (habit) this.describeHabit(habit, itemRows[itemRow + LOG_GAP], rows, offset);
  }

  private describeHabit(habit: Habit, shopLogGap: number, rows: Row, offset: number): void {
    const { habits, elapsed } = this;
    const { count, decayed, recent } = habit;
    let column = offset + START.counts;
    rows[column++] = 1;
    rows[column++] = log(count);
    rows[column++] = count / habits.baskets;
    rows[column] = log1p((10 * habit.presence) / count);

    const since = habits.baskets - habit.lastPosition;
    const known = habits.baskets - habit.firstPosition;
    const gap = count > 1 ? (habit.lastPosition - habit.firstPosition) / (count - 1) : 0;
    column = offset + START.rhythm;
    rows[column++] = log(since);
    rows[column++] = log(known);
    rows[column++] = count / (known + 1);
    rows[column++] = log1p(gap);
    rows[column++] = gap > 0 ? log(since / gap) : 0;
    for (let index = 0; index < 4; index++) rows[column++] = Math.sqrt(decayed[index] / habits.fullCounts[index]);
    for (let age = 0; age < 3; age++) rows[column++] = (recent >> age) & 1;

    const usualQuantity = habit.totalQuantity / count;
    rows[offset + START.quantities] = log(usualQuantity);
    rows[offset + START.quantities + 1] = log(habit.lastQuantity / usualQuantity);
    if (this.snapshot.lastDay === undefined) return;

    const daysSince = habits.lastDay - habit.lastDay;
    const gapDays = count > 1 ? (habit.lastDay - habit.firstDay) / (count - 1) : 0;
    // The customer's own gaps outweigh the shop's as they add up.
    const logGap = ((count - 1) * log1p(gapDays) + shopLogGap) / count;
    column = offset + START.calendar;
    rows[column++] = log1p(daysSince);
    rows[column++] = logGap;
    rows[column++] = log1p(habit.lastGapDays);
    rows[column++] = log1p(daysSince + habits.gapDays) - logGap;
    rows[column++] = log1p(habits.lastDay - habit.firstDay);
    for (let index = 4; index < 7; index++) rows[column++] = Math.sqrt(decayed[index] / habits.fullCounts[index]);
    if (elapsed === undefined) return;

    const logSince = log1p(daysSince + elapsed);
    column = offset + START.visit + 3;
    rows[column++] = logSince;
    rows[column++] = logSince - logGap;
    rows[column++] = Math.tanh(2 * (logSince - logGap));
    rows[column++] = Math.sqrt(decayed[4] * this.fading[0]);
    rows[column] = Math.sqrt(decayed[5] * this.fading[1]);
  }
}
