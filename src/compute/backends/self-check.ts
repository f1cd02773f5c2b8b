import { NO_INDICES, NO_MATRIX, Unary, type Backend, type Matrix } from "./kernels.js";
import { reference } from "./reference.js";

/** A small network with ragged edges, through the kernels that depend most on the processor. */
function sample({ kernels, allocate }: Backend): number[] {
  const matrix = (rows: number, columns: number): Matrix => {
    const data = allocate(rows * columns);
    for (let position = 0; position < data.length; position++) data[position] = Math.sin(position * position + rows);
    return { data, rows, columns };
  };
  const [hidden, logits, logSums] = [matrix(3, 19), matrix(3, 21), matrix(3, 1)];
  kernels.gather(hidden, matrix(4, 19), NO_INDICES, Int32Array.of(2, 0, 3), NO_MATRIX);
  kernels.unary(Unary.Tanh, hidden, hidden);
  kernels.matmul(logits, hidden, false, matrix(21, 19), true, matrix(1, 21));
  kernels.softmax(logits, logSums, logits, Int32Array.of(0, 21, 42, 63));
  return [...logits.data, ...logSums.data];
}

/** Not every platform's build has been run by us, so each one has to agree with the reference before it is used. */
export function passesSelfCheck(backend: Backend): boolean {
  const expected = sample(reference);
  try {
    return sample(backend).every((value, position) => Math.abs(value - expected[position]) < 1e-4);
  } catch {
    return false;
  }
}
