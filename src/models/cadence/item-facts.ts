import { basketCount, customerCount, type Histories } from "../../data/histories.js";

/** The trading days after which a sale counts half towards a trend. */
const TREND_HALF_LIVES = [3, 14, 60];

/** What a basket still counts for towards a trend with each newer basket of its customer. This needs no dates. */
const TREND_DECAYS = [0.1, 0.6];

/** A trend starts from this many baskets' worth of the long-run share, so that a quiet week makes no trend. */
const TREND_PRIOR_BASKETS = 50;

/** What the whole shop's orders say about each item. Rates are drawn towards the shop's mean. */
export interface ItemFacts {
  /** The share of baskets that hold it. */
  share: Float32Array;
  /** The share of customers who have bought it. */
  reach: Float32Array;
  /** Its share of recent baskets: by {@link TREND_DECAYS}, then, with dates, by {@link TREND_HALF_LIVES}. */
  trends: Float32Array[];
  /** The share of a buyer's later baskets that hold it again. */
  repeatRate: Float32Array;
  /** The share of its purchases that the very next basket repeats. */
  nextRate: Float32Array;
  /** The mean of 1/(basket size) over its baskets. */
  presence: Float32Array;
  /** The mean of ln(1 + days) between one customer's purchases of it. */
  logGap: Float32Array;
  /** Trading days since its first and its last sale. */
  daysOnSale: Float32Array;
  daysSinceSale: Float32Array;
}

/** Per-item ratios of two sums. */
class Rate {
  private readonly sums: Float32Array;
  private readonly counts: Float32Array;

  constructor(itemCount: number) {
    this.sums = new Float32Array(itemCount);
    this.counts = new Float32Array(itemCount);
  }

  add(item: number, sum: number, count: number): void {
    this.sums[item] += sum;
    this.counts[item] += count;
  }

  /** As if every item had `strength` more observations at the shop's mean. */
  smoothed(strength: number): Float32Array {
    const total = (values: Float32Array): number => values.reduce((a, b) => a + b, 0);
    const mean = total(this.sums) / Math.max(1, total(this.counts));
    return this.sums.map((sum, item) => (sum + strength * mean) / (this.counts[item] + strength));
  }
}

export function itemFacts(histories: Histories): ItemFacts {
  const { itemCount, customerStart, basketStart, items, days } = histories;
  const ages = days && tradingAges(days);
  const [sales, buyers] = [new Float32Array(itemCount), new Float32Array(itemCount)];
  const [repeats, next, presence, gaps] = Array.from({ length: 4 }, () => new Rate(itemCount));
  const weights = new Float64Array(TREND_DECAYS.length + (days ? TREND_HALF_LIVES.length : 0));
  const totals = weights.slice();
  const recentSales = new Float64Array(itemCount * weights.length);
  const daysOnSale = new Float32Array(itemCount);
  const daysSinceSale = new Float32Array(itemCount).fill(Infinity);
  const lastBasket = new Int32Array(itemCount).fill(-1);
  let customers = 0;
  for (let customer = 0; customer < customerCount(histories); customer++) {
    const [first, end] = [customerStart[customer], customerStart[customer + 1]];
    if (end > first) customers++;
    for (let basket = first; basket < end; basket++) {
      const later = end - 1 - basket;
      const age = ages?.get(days![basket]) ?? 0;
      for (let trend = 0; trend < weights.length; trend++) {
        const halfLife = TREND_HALF_LIVES[trend - TREND_DECAYS.length];
        totals[trend] += weights[trend] =
          trend < TREND_DECAYS.length ? TREND_DECAYS[trend] ** later : 2 ** (-age / halfLife);
      }
      const size = basketStart[basket + 1] - basketStart[basket];
      for (let purchase = basketStart[basket]; purchase < basketStart[basket + 1]; purchase++) {
        const item = items[purchase];
        const previous = lastBasket[item];
        const repeat = previous >= first;
        lastBasket[item] = basket;
        sales[item]++;
        if (!repeat) buyers[item]++;
        repeats.add(item, Number(repeat), repeat ? 0 : later);
        next.add(item, Number(repeat && previous === basket - 1), Number(later > 0));
        presence.add(item, 1 / size, 1);
        if (days && repeat) gaps.add(item, Math.log1p(days[basket] - days[previous]), 1);
        daysOnSale[item] = Math.max(daysOnSale[item], age);
        daysSinceSale[item] = Math.min(daysSinceSale[item], age);
        for (let trend = 0; trend < weights.length; trend++)
          recentSales[item * weights.length + trend] += weights[trend];
      }
    }
  }
  const share = sales.map((count) => (count + 0.5) / (basketCount(histories) + 1));
  return {
    share,
    reach: buyers.map((count) => (count + 0.5) / (customers + 1)),
    trends: Array.from(totals, (total, trend) =>
      share.map(
        (usual, item) =>
          (recentSales[item * totals.length + trend] + TREND_PRIOR_BASKETS * usual) / (total + TREND_PRIOR_BASKETS),
      ),
    ),
    repeatRate: repeats.smoothed(20),
    nextRate: next.smoothed(10),
    presence: presence.smoothed(5),
    logGap: gaps.smoothed(3),
    daysOnSale,
    daysSinceSale: daysSinceSale.map((age) => (age === Infinity ? 0 : age)),
  };
}

/**
 * How long ago each day was, in trading days: the orders since, over those of an average day. A holiday, a thin end of
 * the data or a mistyped year then does not make every sale look old.
 */
function tradingAges(days: Int32Array): Map<number, number> {
  const orders = new Map<number, number>();
  for (const day of days) orders.set(day, (orders.get(day) ?? 0) + 1);
  const ages = new Map<number, number>();
  let later = 0;
  for (const [day, count] of [...orders].sort(([a], [b]) => b - a)) {
    ages.set(day, (later * orders.size) / days.length);
    later += count;
  }
  return ages;
}
