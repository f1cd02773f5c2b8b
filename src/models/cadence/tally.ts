/** Keeps a touched index from looking untouched when its amounts underflow. */
const SMALLEST = 1e-20;

/** Positive floats sort as their bits do. This leaves eight bins for each power of two. */
const BIN_SHIFT = 20;
const heads = new Int32Array(2 ** (31 - BIN_SHIFT));

/** Sums positive amounts over a few of many indices. Clearing costs only what was touched. */
export class Tally {
  readonly values: Float32Array;
  private readonly touched: Int32Array;
  private count = 0;
  private readonly bits: Int32Array;
  private readonly next: Int32Array;

  constructor(size: number) {
    this.values = new Float32Array(size);
    this.bits = new Int32Array(this.values.buffer);
    this.touched = new Int32Array(size + 1);
    this.next = new Int32Array(size);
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

  /**
   * The indices with the `limit` largest sums among those that `accepts`, in no particular order. One pass chains them
   * into bins by the leading bits of their sums, and only the last bin that is needed gets sorted.
   */
  leaders(limit: number, accepts: (index: number) => boolean): number[] {
    const { values, bits, touched, next, count } = this;
    heads.fill(-1);
    let top = 0;
    for (let position = 0; position < count; position++) {
      const bin = bits[touched[position]] >>> BIN_SHIFT;
      next[position] = heads[bin];
      heads[bin] = position;
      if (bin > top) top = bin;
    }
    const chosen: number[] = [];
    for (let bin = top, left = count; left > 0 && chosen.length < limit; bin--) {
      const certain = chosen.length;
      for (let position = heads[bin]; position >= 0; position = next[position], left--) {
        if (accepts(touched[position])) chosen.push(touched[position]);
      }
      if (chosen.length > limit) keepLargest(chosen, certain, limit, values);
    }
    return chosen;
  }

  clear(): void {
    const { values, touched, count } = this;
    for (let position = 0; position < count; position++) values[touched[position]] = 0;
    this.count = 0;
  }
}

/** Cuts `indices` to `limit`, keeping the first `certain` and those of the others with the largest values. */
function keepLargest(indices: number[], certain: number, limit: number, values: Float32Array): void {
  for (let slot = certain; slot < limit; slot++) {
    let best = slot;
    for (let other = slot + 1; other < indices.length; other++) {
      if (values[indices[other]] > values[indices[best]]) best = other;
    }
    const moved = indices[slot];
    indices[slot] = indices[best];
    indices[best] = moved;
  }
  indices.length = limit;
}
