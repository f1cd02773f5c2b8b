import { NO_INDICES, NO_MATRIX, Unary, type Backend, type Kernels, type Matrix } from "./kernels.js";
import { reference } from "./reference.js";

/** A small network with ragged edges, through the kernels that depend most on the processor. */
function sample({ allocate }: Backend, kernels: Kernels): number[] {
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
  const [chosen, noCells, targets] = [matrix(3, 1), new Int32Array(4), Int32Array.of(0, 1, 2, 3)];
  const scored = [hidden, matrix(131, 19), NO_MATRIX, noCells, NO_INDICES, NO_MATRIX] as const;
  kernels.catalogueSoftmax(chosen, NO_MATRIX, ...scored, targets, Int32Array.of(130, 0, 7));
  return [...logits.data, ...logSums.data, ...chosen.data];
}

/** Not every platform's build has been run by us, so each one has to agree with the reference before it is used. */
export function passesSelfCheck(backend: Backend): boolean {
  const expected = sample(reference, reference.kernels);
  const agree = (kernels: Kernels | undefined, tolerance: number): boolean =>
    !kernels || sample(backend, kernels).every((value, position) => Math.abs(value - expected[position]) < tolerance);
  try {
    return agree(backend.kernels, 1e-4) && agree(backend.trainingKernels, 0.05);
  } catch {
    return false;
  }
}
