import type { History } from "../../data/histories.js";
import type { Ranker } from "../../ranking/ranker.js";
import type { SharedScores } from "../../ranking/scores.js";
import { groupBy } from "../../runtime/arrays.js";

/** The entries of a vector that may differ from 0. It serves as a customer's `Scores` as it is. */
export interface SparseVector {
  items: Int32Array;
  values: Float64Array;
}

/** Row r holds entries `start[r] … start[r + 1])`. */
export interface SparseMatrix {
  start: Int32Array;
  columns: Int32Array;
  values: Float64Array;
}

export function matrixOf(rowCount: number, rowAt: (row: number) => SparseVector): SparseMatrix {
  const start = new Int32Array(rowCount + 1);
  const rows = Array.from({ length: rowCount }, (_, row) => rowAt(row));
  rows.forEach(({ items }, row) => (start[row + 1] = start[row] + items.length));
  const matrix = { start, columns: new Int32Array(start[rowCount]), values: new Float64Array(start[rowCount]) };
  rows.forEach(({ items, values }, row) => {
    matrix.columns.set(items, start[row]);
    matrix.values.set(values, start[row]);
  });
  return matrix;
}

export function transpose({ start, columns, values }: SparseMatrix, columnCount: number): SparseMatrix {
  const rowOf = new Int32Array(columns.length);
  for (let row = 0; row + 1 < start.length; row++) rowOf.fill(row, start[row], start[row + 1]);
  const byColumn = groupBy(columns, columnCount);
  return {
    start: byColumn.start,
    columns: byColumn.members.map((entry) => rowOf[entry]),
    values: new Float64Array(values.length).map((_, position) => values[byColumn.members[position]]),
  };
}

/** Sets `product` to vector · matrix. */
export function multiply(vector: SparseVector, { start, columns, values }: SparseMatrix, product: Float64Array): void {
  product.fill(0);
  for (let position = 0; position < vector.items.length; position++) {
    const weight = vector.values[position];
    const end = start[vector.items[position] + 1];
    for (let entry = start[vector.items[position]]; entry < end; entry++) {
      product[columns[entry]] += weight * values[entry];
    }
  }
}

/** What a sparse model gives the items that it does not score. Their tie goes to the best sellers. */
export function zeroScores(ranker: Ranker, itemCount: number): SharedScores {
  return ranker.share(new Float64Array(itemCount));
}

/** A reusable sum of sparse vectors with no negative entry. Its cost follows the entries touched, not its length. */
export class SparseSum {
  readonly sums: Float64Array;
  /** The first `count` of these have a sum above 0. */
  readonly touched: Int32Array;
  count = 0;

  constructor(length: number) {
    this.sums = new Float64Array(length);
    this.touched = new Int32Array(length + 1);
  }

  add(item: number, value: number): void {
    const before = this.sums[item];
    // Without a branch, because whether an item is new cannot be predicted.
    this.touched[this.count] = item;
    this.count += Number(before === 0) & Number(value > 0);
    this.sums[item] = before + value;
  }

  addEach(items: Int32Array, value: number): void {
    for (let position = 0; position < items.length; position++) this.add(items[position], value);
  }

  addVector({ items, values }: SparseVector, weight: number): void {
    for (let position = 0; position < items.length; position++) this.add(items[position], weight * values[position]);
  }

  addRow({ start, columns, values }: SparseMatrix, row: number, weight: number): void {
    const end = start[row + 1];
    for (let entry = start[row]; entry < end; entry++) this.add(columns[entry], weight * values[entry]);
  }

  /** Returns the sums of `items`, by default all in order of first touch, and starts again from 0. */
  take(items = this.touched.slice(0, this.count)): SparseVector {
    const values = new Float64Array(items.length);
    for (let position = 0; position < items.length; position++) values[position] = this.sums[items[position]];
    this.clear();
    return { items, values };
  }

  /** The weighted sum of a history's baskets. Like `unionOf`, it needs and leaves an empty sum. */
  ofBaskets(history: History, weightAt: (position: number) => number): SparseVector {
    history.forEach(({ items }, position) => this.addEach(items, weightAt(position)));
    return this.take();
  }

  /** A 1 for each item of a history. */
  unionOf(history: History): SparseVector {
    const { items, values } = this.ofBaskets(history, () => 1);
    return { items, values: values.fill(1) };
  }

  clear(): void {
    for (let slot = 0; slot < this.count; slot++) this.sums[this.touched[slot]] = 0;
    this.count = 0;
  }
}
