import { range, type Groups } from "../../runtime/arrays.js";
import { accumulate, gradientOf, record } from "../autograd.js";
import { NO_INDICES, NO_MATRIX } from "../backends/kernels.js";
import { empty, kernels, requireShapes, zeros, type Tensor } from "../tensor.js";
import { flatten } from "./shapes.js";

/** Groups of row indices, or one index per group. */
type Rows = Groups | Int32Array;

function asGroups(rows: Rows): Groups & { count: number } {
  if (rows instanceof Int32Array) return { start: NO_INDICES, members: rows, count: rows.length };
  return { start: rows.start, members: rows.members, count: rows.start.length - 1 };
}

/**
 * Row g is the sum of the table's rows in group g, each times its weight: a sparse matrix times a dense one.
 * With plain indices it is an embedding look-up. `weights` is [members, 1].
 */
export function gather(table: Tensor, rows: Rows, weights?: Tensor): Tensor {
  const { start, members, count } = asGroups(rows);
  requireShapes(!weights || (weights.rows === members.length && weights.columns === 1), "gather", weights);
  const sums = empty(count, table.columns);
  kernels().gather(sums, table, start, members, weights ?? NO_MATRIX);
  return record(sums, [table, weights], (gradient) => {
    if (table.tracked) kernels().scatter(gradientOf(table), gradient, start, members, weights ?? NO_MATRIX);
    if (weights?.tracked) accumulate(weights, pairDots(gradient, table, rows));
  });
}

/** The transpose of {@link gather}: adds row g of `x` to each row in group g of a table of `tableRows` zero rows. */
export function scatter(x: Tensor, rows: Rows, tableRows: number): Tensor {
  const { start, members, count } = asGroups(rows);
  requireShapes(x.rows === count, `scatter of ${count} groups`, x);
  const table = zeros(tableRows, x.columns);
  kernels().scatter(table, x, start, members, NO_MATRIX);
  return record(table, [x], (gradient) => accumulate(x, gather(gradient, rows)));
}

/** For each member of group g, the dot product of its row of the table with row g of `x`: [members, 1]. */
export function pairDots(x: Tensor, table: Tensor, rows: Rows): Tensor {
  const { start, members, count } = asGroups(rows);
  requireShapes(x.rows === count && x.columns === table.columns, `pairDots of ${count} groups`, x, table);
  const dots = empty(members.length, 1);
  kernels().pairDots(dots, x, table, start, members);
  return record(dots, [x, table], (gradient) => {
    if (x.tracked) accumulate(x, gather(table, rows, gradient));
    if (table.tracked) kernels().scatter(gradientOf(table), x, start, members, gradient);
  });
}

/** Where the cells lie in a matrix of `columns` columns, group g naming columns of row g. */
export function cellPositions(cells: Rows, columns: number): Int32Array {
  const { start, members, count } = asGroups(cells);
  const positions = new Int32Array(members.length);
  for (let row = 0, entry = 0; row < count; row++) {
    for (const end = start[row + 1] ?? row + 1; entry < end; entry++) {
      if (members[entry] < 0 || members[entry] >= columns) throw new RangeError("an index is out of range");
      positions[entry] = row * columns + members[entry];
    }
  }
  return positions;
}

/** Single elements, group g naming columns of row g: [members, 1]. */
export const pick = (x: Tensor, cells: Rows): Tensor => gather(flatten(x), cellPositions(cells, x.columns));

/** The sum of each run of rows `start[g] … start[g + 1])`, each row times its weight. */
export const segmentSums = (x: Tensor, start: Int32Array, weights?: Tensor): Tensor =>
  gather(x, { start, members: range(x.rows) }, weights);

/** Row g is the element-wise maximum of the table's rows in group g, or −∞ if it is empty. */
export function gatherMax(table: Tensor, { start, members }: Groups): Tensor {
  const peaks = empty(start.length - 1, table.columns);
  kernels().gatherMax(peaks, table, start, members);
  return record(peaks, [table], (gradient) =>
    kernels().gatherMaxGradient(gradientOf(table), gradient, peaks, table, start, members),
  );
}
