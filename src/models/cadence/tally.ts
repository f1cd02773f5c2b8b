/** Keeps a touched index from looking untouched when its amounts underflow. */
const SMALLEST = 1e-20;

/** Sums positive amounts over a few of many indices. Clearing costs only what was touched. */
export class Tally {
  readonly values: Float32Array;
  private readonly touched: Int32Array;
  private count = 0;
  private heapSums = new Float32Array();

  constructor(size: number) {
    this.values = new Float32Array(size);
    this.touched = new Int32Array(size + 1);
  }

  /** Adds `factor` × `amounts[e]` (or `factor` alone) to `indices[e]`, for the distinct entries from `start` to `end`. */
  add(indices: Int32Array, amounts: Float32Array | undefined, start: number, end: number, factor: number): void {
    const { values, touched } = this;
    let { count } = this;
    let entry = start;
    // Four at a time, all read before any is written, so that no load waits for a store. Whether an index is new is
    // unpredictable, so that takes no branch.
    for (; entry + 3 < end; entry += 4) {
      const a = indices[entry];
      const b = indices[entry + 1];
      const c = indices[entry + 2];
      const d = indices[entry + 3];
      const ofA = values[a];
      const ofB = values[b];
      const ofC = values[c];
      const ofD = values[d];
      const toA = amounts ? factor * amounts[entry] : factor;
      const toB = amounts ? factor * amounts[entry + 1] : factor;
      const toC = amounts ? factor * amounts[entry + 2] : factor;
      const toD = amounts ? factor * amounts[entry + 3] : factor;
      values[a] = ofA + toA + SMALLEST;
      values[b] = ofB + toB + SMALLEST;
      values[c] = ofC + toC + SMALLEST;
      values[d] = ofD + toD + SMALLEST;
      touched[count] = a;
      touched[(count += +(ofA === 0))] = b;
      touched[(count += +(ofB === 0))] = c;
      touched[(count += +(ofC === 0))] = d;
      count += +(ofD === 0);
    }
    for (; entry < end; entry++) {
      const index = indices[entry];
      const before = values[index];
      touched[count] = index;
      count += +(before === 0);
      values[index] = before + (amounts ? factor * amounts[entry] : factor) + SMALLEST;
    }
    this.count = count;
  }

  /** Multiplies each touched index's sum by its factor. */
  scale(factors: Float32Array): void {
    for (let position = 0; position < this.count; position++) {
      this.values[this.touched[position]] *= factors[this.touched[position]];
    }
  }

  /** The indices with the `limit` largest sums among those that `accepts`, in no particular order. */
  leaders(limit: number, accepts: (index: number) => boolean): number[] {
    const { values, touched, count } = this;
    // A heap with the smallest sum on top, which starts full of zeros.
    const heap = new Array<number>(limit).fill(-1);
    const sums = (this.heapSums = this.heapSums.length > limit ? this.heapSums : new Float32Array(limit + 1));
    sums.fill(0)[limit] = Infinity;
    for (let position = 0; position < count; position++) {
      const index = touched[position];
      const value = values[index];
      if (value <= sums[0] || !accepts(index)) continue;
      let slot = 0;
      for (let child = 1; child < limit; slot = child, child = 2 * child + 1) {
        child += +(sums[child + 1] < sums[child]);
        if (sums[child] >= value) break;
        sums[slot] = sums[child];
        heap[slot] = heap[child];
      }
      sums[slot] = value;
      heap[slot] = index;
    }
    return heap.filter((index) => index >= 0);
  }

  clear(): void {
    const { values, touched, count } = this;
    for (let position = 0; position < count; position++) values[touched[position]] = 0;
    this.count = 0;
  }
}
