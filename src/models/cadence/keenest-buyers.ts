/** This bounds the work per question, whatever the size of the shop. */
const BUYERS_PER_ITEM = 80;

/**
 * For each item, the {@link BUYERS_PER_ITEM} customers in whose unit vectors it has the largest part. They are its
 * `lengths[item]` entries from `start[item]` on, as a heap with the smallest part on top.
 */
export class KeenestBuyers {
  readonly start: Int32Array;
  readonly lengths: Uint8Array;
  readonly customers: Int32Array;
  readonly parts: Float32Array;
  /** What a part must beat to enter. Most do not, and this table is small enough to stay in the cache. */
  private readonly bars: Float32Array;

  constructor(sales: Int32Array) {
    this.bars = new Float32Array(sales.length);
    this.start = new Int32Array(sales.length + 1);
    sales.forEach((count, item) => (this.start[item + 1] = this.start[item] + Math.min(count, BUYERS_PER_ITEM)));
    this.lengths = new Uint8Array(sales.length);
    this.customers = new Int32Array(this.start[sales.length]);
    this.parts = new Float32Array(this.customers.length);
  }

  offer(item: number, customer: number, part: number): void {
    if (Math.fround(part) <= this.bars[item]) return;
    const { customers, parts } = this;
    const first = this.start[item];
    let slot = this.lengths[item];
    if (slot < BUYERS_PER_ITEM) {
      this.lengths[item]++;
      for (let parent; slot > 0 && parts[first + (parent = (slot - 1) >> 1)] > part; slot = parent) {
        parts[first + slot] = parts[first + parent];
        customers[first + slot] = customers[first + parent];
      }
    } else {
      slot = 0;
      for (let child = 1; child < BUYERS_PER_ITEM; slot = child, child = 2 * child + 1) {
        if (child + 1 < BUYERS_PER_ITEM && parts[first + child + 1] < parts[first + child]) child++;
        if (parts[first + child] >= part) break;
        parts[first + slot] = parts[first + child];
        customers[first + slot] = customers[first + child];
      }
    }
    parts[first + slot] = part;
    customers[first + slot] = customer;
    if (this.lengths[item] === BUYERS_PER_ITEM) this.bars[item] = parts[first];
  }
}
