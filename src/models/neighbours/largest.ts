/** The positions, ascending, of the `k` largest values above `floor`. Ties go to the lower position. */
export function largest(values: Float64Array, k: number, floor: number): Int32Array {
  if (k === 0) return new Int32Array();
  const pool = new Int32Array(Math.min(4 * k, values.length));
  const scratch = new Float64Array(pool.length);
  let size = 0;
  for (let position = 0; position < values.length; position++) {
    if (!(values[position] > floor)) continue;
    pool[size++] = position;
    if (size === 4 * k) {
      floor = keepBest(values, pool, size, k, scratch);
      size = k;
    }
  }
  if (size > k) keepBest(values, pool, size, k, scratch);
  return pool.subarray(0, Math.min(size, k));
}

/** Moves the best `k` of the pool's first `size` positions to its front, in order, and returns the least value kept. */
function keepBest(values: Float64Array, pool: Int32Array, size: number, k: number, scratch: Float64Array): number {
  for (let slot = 0; slot < size; slot++) scratch[slot] = values[pool[slot]];
  const least = select(scratch, size, k - 1);
  let ties = 0;
  for (let slot = 0; slot < k; slot++) if (scratch[slot] === least) ties++;
  for (let slot = 0, kept = 0; kept < k; slot++) {
    const value = values[pool[slot]];
    if (value > least || (value === least && ties-- > 0)) pool[kept++] = pool[slot];
  }
  return least;
}

/** Hoare's quickselect on the first `size` values: nothing before `rank` is smaller than it, and nothing after larger. */
function select(values: Float64Array, size: number, rank: number): number {
  for (let low = 0, high = size - 1; low < high;) {
    const pivot = values[rank];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] > pivot) left++;
      while (values[right] < pivot) right--;
      if (left > right) break;
      const moved = values[left];
      values[left++] = values[right];
      values[right--] = moved;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return values[rank];
}
