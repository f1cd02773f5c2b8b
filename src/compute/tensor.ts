import { Arena } from "./arena.js";
import { backend } from "./backend.js";
import { Binary, type Floats, type Kernels, type Matrix } from "./backends/kernels.js";

/** A matrix. Vectors are [1, n] or [n, 1], a number is [1, 1], and sequences lie row after row without padding. */
export class Tensor implements Matrix {
  /** Whether the loss is being differentiated with respect to something that this was computed from. */
  tracked = false;
  gradient?: Tensor;

  constructor(
    readonly rows: number,
    readonly columns: number,
    readonly data: Floats,
  ) {
    if (data.length !== rows * columns) throw new RangeError(`${data.length} values are not [${rows}, ${columns}]`);
  }

  /** A view of one row. */
  row(index: number): Floats {
    return this.data.subarray(index * this.columns, (index + 1) * this.columns);
  }

  toString(): string {
    return `[${this.rows}, ${this.columns}]`;
  }
}

let rounding = false;

export const kernels = (): Kernels => (rounding && backend().trainingKernels) || backend().kernels;

/** Runs `work` with the backend's training kernels, where it has any. */
export function withRounding<Result>(work: () => Result): Result {
  const outer = rounding;
  rounding = true;
  try {
    return work();
  } finally {
    rounding = outer;
  }
}

export function requireShapes(fit: boolean, operation: string, ...operands: (Tensor | undefined)[]): void {
  if (!fit) throw new RangeError(`${operation}: the shapes do not fit: ${operands.filter(Boolean).join(" and ")}`);
}

let arena: Arena | undefined;
let openScopes = 0;

/** Runs `work`, then reuses the memory of all tensors made in it. Outside any scope, tensors are garbage collected. */
export function scope<Result>(work: () => Result): Result {
  if (arena?.backend !== backend()) arena = new Arena(backend());
  const release = arena.mark();
  openScopes++;
  try {
    return work();
  } finally {
    openScopes--;
    release();
  }
}

/** Lets go of the memory that scopes reuse, which is as large as the largest step so far. */
export function releaseMemory(): void {
  if (openScopes === 0) arena = undefined;
}

/** Zeros that outlive every scope: a parameter, or a table kept between calls. */
export function lasting(rows: number, columns: number): Tensor {
  return new Tensor(rows, columns, backend().allocate(rows * columns));
}

/** A tensor with arbitrary contents, for the caller to fill. */
export function empty(rows: number, columns: number): Tensor {
  return openScopes > 0 ? new Tensor(rows, columns, arena!.take(rows * columns)) : lasting(rows, columns);
}

/** Filling this many elements is worth sharing among threads. */
const SHARED_FROM = 2 ** 16;

export function filled(rows: number, columns: number, value: number): Tensor {
  const result = empty(rows, columns);
  const scalar = (number: number): Matrix => ({ data: Float32Array.of(number), rows: 1, columns: 1 });
  if (result.data.length < SHARED_FROM) result.data.fill(value);
  else kernels().binary(Binary.Add, result, scalar(value), scalar(0));
  return result;
}

export const zeros = (rows: number, columns: number): Tensor => filled(rows, columns, 0);

/** A copy of `values`, row after row. */
export function tensor(rows: number, columns: number, values: ArrayLike<number>): Tensor {
  if (values.length !== rows * columns) throw new RangeError(`${values.length} values are not [${rows}, ${columns}]`);
  const result = empty(rows, columns);
  result.data.set(values);
  return result;
}

/** A copy of `values` as [n, 1]. */
export const column = (values: ArrayLike<number>): Tensor => tensor(values.length, 1, values);
