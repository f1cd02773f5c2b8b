import { accumulate, gradientOf, record } from "../autograd.js";
import { Binary } from "../backends/kernels.js";
import { startsOf } from "../groups.js";
import { empty, kernels, requireShapes, Tensor, zeros } from "../tensor.js";

/** The same elements in the same order; nothing is copied. */
export function reshape(x: Tensor, rows: number, columns: number): Tensor {
  return record(new Tensor(rows, columns, x.data), [x], (gradient) =>
    accumulate(x, reshape(gradient, x.rows, x.columns)),
  );
}

/** All elements as one column; nothing is copied. */
export const flatten = (x: Tensor): Tensor => reshape(x, x.data.length, 1);

export function transpose(x: Tensor): Tensor {
  if (x.rows === 1 || x.columns === 1) return reshape(x, x.columns, x.rows);
  const y = empty(x.columns, x.rows);
  kernels().transposed(y, x);
  return record(y, [x], (gradient) => accumulate(x, transpose(gradient)));
}

/** Rows `begin … end)`; nothing is copied. */
export function sliceRows(x: Tensor, begin: number, end: number): Tensor {
  requireShapes(begin >= 0 && begin <= end && end <= x.rows, `sliceRows ${begin} to ${end}`, x);
  if (end - begin === x.rows) return x;
  const slice = new Tensor(end - begin, x.columns, x.data.subarray(begin * x.columns, end * x.columns));
  return record(slice, [x], (gradient) => {
    const part = sliceRows(gradientOf(x), begin, end);
    kernels().binary(Binary.Add, part, part, gradient);
  });
}

/** Columns `begin … end)`. */
export function sliceColumns(x: Tensor, begin: number, end: number): Tensor {
  requireShapes(begin >= 0 && begin <= end && end <= x.columns, `sliceColumns ${begin} to ${end}`, x);
  const slice = empty(x.rows, end - begin);
  kernels().copyColumns(slice, 0, x, begin, slice.columns);
  return record(slice, [x], (gradient) => {
    const whole = zeros(x.rows, x.columns);
    kernels().copyColumns(whole, begin, gradient, 0, slice.columns);
    accumulate(x, whole);
  });
}

/** One below the other. */
export function concatRows(parts: readonly Tensor[]): Tensor {
  const { columns } = parts[0];
  for (const part of parts) requireShapes(part.columns === columns, "concatRows", parts[0], part);
  const start = startsOf(parts.map(({ rows }) => rows));
  const whole = empty(start[parts.length], columns);
  parts.forEach((part, index) => whole.data.set(part.data, start[index] * columns));
  return record(whole, parts, (gradient) =>
    parts.forEach((part, index) => accumulate(part, sliceRows(gradient, start[index], start[index + 1]))),
  );
}

/** Side by side. */
export function concatColumns(parts: readonly Tensor[]): Tensor {
  const { rows } = parts[0];
  for (const part of parts) requireShapes(part.rows === rows, "concatColumns", parts[0], part);
  const start = startsOf(parts.map(({ columns }) => columns));
  const whole = empty(rows, start[parts.length]);
  parts.forEach((part, index) => kernels().copyColumns(whole, start[index], part, 0, part.columns));
  return record(whole, parts, (gradient) =>
    parts.forEach((part, index) => {
      if (part.tracked) accumulate(part, sliceColumns(gradient, start[index], start[index + 1]));
    }),
  );
}
