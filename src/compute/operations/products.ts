import { accumulate, record } from "../autograd.js";
import { NO_MATRIX } from "../backends/kernels.js";
import { empty, filled, kernels, requireShapes, type Tensor } from "../tensor.js";

export interface ProductOptions {
  transposeA?: boolean;
  transposeB?: boolean;
  /** Added to the product: one row, or a whole matrix. */
  bias?: Tensor;
}

/** Adds a·b to the gradient of `x`. */
function accumulateProduct(x: Tensor, a: Tensor, transposeA: boolean, b: Tensor, transposeB: boolean): void {
  if (!x.tracked) return;
  const start = x.gradient ?? NO_MATRIX;
  kernels().matmul((x.gradient ??= empty(x.rows, x.columns)), a, transposeA, b, transposeB, start);
}

/** a·b + bias. `matmul(states, items, { transposeB: true })` scores a catalogue. */
export function matmul(a: Tensor, b: Tensor, options: ProductOptions = {}): Tensor {
  const { transposeA = false, transposeB = false, bias } = options;
  const [rows, depth] = transposeA ? [a.columns, a.rows] : [a.rows, a.columns];
  const [depthOfB, columns] = transposeB ? [b.columns, b.rows] : [b.rows, b.columns];
  const biasFits = !bias || (bias.columns === columns && (bias.rows === 1 || bias.rows === rows));
  requireShapes(depth === depthOfB && biasFits, "matmul", a, b, bias);
  const product = empty(rows, columns);
  kernels().matmul(product, a, transposeA, b, transposeB, bias ?? NO_MATRIX);
  return record(product, [a, b, bias], (gradient) => {
    if (transposeA) accumulateProduct(a, b, transposeB, gradient, true);
    else accumulateProduct(a, gradient, false, b, !transposeB);
    if (transposeB) accumulateProduct(b, gradient, true, a, transposeA);
    else accumulateProduct(b, a, !transposeA, gradient, false);
    if (bias?.tracked) accumulate(bias, sumTo(gradient, bias));
  });
}

/** The sum of each row: [rows, 1]. */
export const rowSums = (x: Tensor): Tensor => matmul(x, filled(x.columns, 1, 1));

/** The sum of each column: [1, columns]. */
export const columnSums = (x: Tensor): Tensor => matmul(filled(1, x.rows, 1), x);

/** Undoes broadcasting: sums over the directions in which `shape` has a single row or column. */
export function sumTo(x: Tensor, shape: { rows: number; columns: number }): Tensor {
  const narrowed = shape.columns === x.columns ? x : rowSums(x);
  return shape.rows === x.rows ? narrowed : columnSums(narrowed);
}

/** The sum of all elements: [1, 1]. */
export const sum = (x: Tensor): Tensor => sumTo(x, { rows: 1, columns: 1 });
