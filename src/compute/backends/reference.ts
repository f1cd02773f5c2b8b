import { NO_MATRIX, type Backend, type Kernels, type Matrix } from "./kernels.js";
import { BINARY, positionHash, sigmoid, UNARY } from "./reference-functions.js";
import { topProducts } from "./reference-selection.js";

/** An element, where a single row or column stands for all. */
const at = (x: Matrix, row: number, column: number): number =>
  x.data[(x.rows === 1 ? 0 : row) * x.columns + (x.columns === 1 ? 0 : column)];

function forCells({ rows, columns }: Matrix, visit: (row: number, column: number, position: number) => void): void {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) visit(row, column, row * columns + column);
  }
}

function fill(out: Matrix, value: (row: number, column: number, position: number) => number): void {
  forCells(out, (row, column, position) => (out.data[position] = value(row, column, position)));
}

function sum(begin: number, end: number, term: (index: number) => number): number {
  let total = 0;
  for (let index = begin; index < end; index++) total += term(index);
  return total;
}

function forEntries(
  rows: number,
  table: Matrix,
  start: Int32Array,
  members: Int32Array,
  visit: (row: number, member: number, entry: number) => void,
): void {
  if (members.some((member) => member < 0 || member >= table.rows)) throw new RangeError("an index is out of range");
  for (let row = 0; row < rows; row++) {
    const [begin, end] = start.length > 0 ? [start[row], start[row + 1]] : [row, row + 1];
    for (let entry = begin; entry < end; entry++) visit(row, members[entry], entry);
  }
}

function addRow(to: Matrix, toRow: number, from: Matrix, fromRow: number, weight = 1): void {
  for (let j = 0; j < to.columns; j++) to.data[toRow * to.columns + j] += weight * at(from, fromRow, j);
}

/** Writes one unit's value for each of the gates that lie side by side in a row. */
function setGates(out: Matrix, row: number, unit: number, values: number[]): void {
  values.forEach((value, gate) => (out.data[row * out.columns + (gate * out.columns) / values.length + unit] = value));
}

function gruGates(input: Matrix, hidden: Matrix, row: number, unit: number): number[] {
  const gate = (x: Matrix, number: number): number => at(x, row, (number * x.columns) / 3 + unit);
  const [reset, keep] = [0, 1].map((number) => sigmoid(gate(input, number) + gate(hidden, number)));
  return [reset, keep, Math.tanh(gate(input, 2) + reset * gate(hidden, 2))];
}

function lstmGates(gates: Matrix, cell: Matrix, row: number, unit: number): number[] {
  const [input, forget, candidate, output] = [sigmoid, sigmoid, Math.tanh, sigmoid].map((activation, number) =>
    activation(at(gates, row, number * cell.columns + unit)),
  );
  return [input, forget, candidate, output, forget * at(cell, row, unit) + input * candidate];
}

/** The first rows·columns elements of `memory`. */
const within = (memory: Matrix["data"], rows: number, columns: number): Matrix => ({
  data: memory.subarray(0, rows * columns),
  rows,
  columns,
});

const kernels: Kernels = {
  matmul(c, a, transposeA, b, transposeB, start) {
    const [depth, aRow, aDepth] = transposeA ? [a.rows, 1, a.columns] : [a.columns, a.columns, 1];
    const [bColumn, bDepth] = transposeB ? [b.columns, 1] : [1, b.columns];
    fill(c, (i, j) => {
      let total = start.data.length > 0 ? at(start, i, j) : 0;
      for (let k = 0; k < depth; k++) total += a.data[i * aRow + k * aDepth] * b.data[j * bColumn + k * bDepth];
      return total;
    });
  },
  catalogueSoftmax(out, kept, states, items, bias, extraStart, extraItems, extraValues, targetStart, targetItems) {
    const [rows, width] = [states.rows, items.rows];
    const logits = within(kept.data.length > 0 ? kept.data : new Float64Array(rows * width), rows, width);
    const logSums = within(new Float64Array(rows), rows, 1);
    kernels.matmul(logits, states, false, items, true, bias);
    forEntries(
      rows,
      items,
      extraStart,
      extraItems,
      (row, i, e) => (logits.data[row * width + i] += extraValues.data[e]),
    );
    forEntries(rows, items, targetStart, targetItems, (row, i, e) => (out.data[e] = logits.data[row * width + i]));
    kernels.softmax(
      logits,
      logSums,
      logits,
      targetStart.map((_, row) => row * width),
    );
    forEntries(rows, items, targetStart, targetItems, (row, _, e) => (out.data[e] -= logSums.data[row]));
  },
  catalogueSoftmaxGradient(ofStates, ofItems, addToItems, ofBias, ofExtra, gradient, kept, states, items, ...cells) {
    const [extraStart, extraItems, targetStart, targetItems] = cells;
    const [rows, width] = [states.rows, items.rows];
    const ofLogits = within(new Float64Array(rows * width), rows, width);
    fill(
      ofLogits,
      (row, _, at) => -kept.data[at] * sum(targetStart[row], targetStart[row + 1], (e) => gradient.data[e]),
    );
    forEntries(
      rows,
      items,
      targetStart,
      targetItems,
      (row, i, e) => (ofLogits.data[row * width + i] += gradient.data[e]),
    );
    forEntries(rows, items, extraStart, extraItems, (row, i, e) => (ofExtra.data[e] = at(ofLogits, row, i)));
    fill(ofBias, (_, i) => sum(0, rows, (row) => at(ofLogits, row, i)));
    kernels.matmul(ofStates, ofLogits, false, items, false, NO_MATRIX);
    kernels.matmul(ofItems, ofLogits, true, states, false, addToItems ? ofItems : NO_MATRIX);
  },
  unary: (kind, y, x) => fill(y, (i, j) => UNARY[kind][0](at(x, i, j))),
  unaryGradient: (kind, gradient, x) => fill(gradient, (i, j) => at(gradient, i, j) * UNARY[kind][1](at(x, i, j))),
  binary: (kind, out, a, b) => fill(out, (i, j) => BINARY[kind](at(a, i, j), at(b, i, j))),
  dropout(y, x, rate, seed) {
    const threshold = Math.floor(Math.fround(rate) * 2 ** 24);
    fill(y, (i, j, position) => (positionHash(position, seed) >= threshold ? at(x, i, j) / (1 - rate) : 0));
  },
  copyColumns(to, toColumn, from, fromColumn, count) {
    for (let row = 0; row < to.rows; row++) {
      const begin = row * from.columns + fromColumn;
      to.data.set(from.data.subarray(begin, begin + count), row * to.columns + toColumn);
    }
  },
  transposed: (y, x) => fill(y, (i, j) => at(x, j, i)),
  gather(out, table, start, members, weights) {
    out.data.fill(0);
    forEntries(out.rows, table, start, members, (row, member, e) => addRow(out, row, table, member, weights.data[e]));
  },
  scatter(table, x, start, members, weights) {
    forEntries(x.rows, table, start, members, (row, member, e) => addRow(table, member, x, row, weights.data[e]));
  },
  pairDots(out, x, table, start, members) {
    forEntries(x.rows, table, start, members, (row, member, entry) => {
      out.data[entry] = sum(0, x.columns, (j) => at(x, row, j) * at(table, member, j));
    });
  },
  gatherMax(out, table, start, members) {
    out.data.fill(-Infinity);
    forEntries(out.rows, table, start, members, (row, member) => {
      for (let j = 0; j < out.columns; j++)
        out.data[row * out.columns + j] = Math.max(at(out, row, j), at(table, member, j));
    });
  },
  gatherMaxGradient: (ofTable, gradient, peaks, table, start, members) =>
    forCells(peaks, (row, j) => {
      const winner = members.subarray(start[row], start[row + 1]).find((i) => at(table, i, j) === at(peaks, row, j));
      if (winner !== undefined) ofTable.data[winner * table.columns + j] += at(gradient, row, j);
    }),
  topProducts,
  softmax(y, logSums, x, start) {
    fill(logSums, (_row, _column, group) => {
      const [begin, end] = [start[group], start[group + 1]];
      const peak = Array.from(x.data.subarray(begin, end)).reduce((a, b) => Math.max(a, b), -Infinity);
      const logSum = peak + Math.log(sum(begin, end, (i) => Math.exp(x.data[i] - peak)));
      for (let i = begin; i < end; i++) y.data[i] = Math.exp(x.data[i] - logSum);
      return logSum;
    });
  },
  softmaxGradient({ data: gradient }, { data: y }, start) {
    for (let group = 0; group + 1 < start.length; group++) {
      const mean = sum(start[group], start[group + 1], (i) => gradient[i] * y[i]);
      for (let i = start[group]; i < start[group + 1]; i++) gradient[i] = y[i] * (gradient[i] - mean);
    }
  },
  standardize(y, scales, x, epsilon) {
    const width = x.columns;
    fill(scales, (row) => {
      const mean = sum(0, width, (j) => at(x, row, j)) / width;
      const scale = (sum(0, width, (j) => (at(x, row, j) - mean) ** 2) / width + epsilon) ** -0.5;
      for (let j = 0; j < width; j++) y.data[row * width + j] = (at(x, row, j) - mean) * scale;
      return scale;
    });
  },
  standardizeGradient({ data: gradient }, { data: y, rows, columns }, scales) {
    for (let row = 0; row < rows; row++) {
      const [begin, end] = [row * columns, (row + 1) * columns];
      const mean = sum(begin, end, (i) => gradient[i]) / columns;
      const along = sum(begin, end, (i) => gradient[i] * y[i]) / columns;
      for (let i = begin; i < end; i++) gradient[i] = scales.data[row] * (gradient[i] - mean - along * y[i]);
    }
  },
  gru: (next, input, hidden, state) =>
    fill(next, (row, unit) => {
      const [, keep, candidate] = gruGates(input, hidden, row, unit);
      return (1 - keep) * candidate + keep * at(state, row, unit);
    }),
  gruGradient: (gradient, ofInput, ofHidden, input, hidden, state) =>
    fill(gradient, (row, unit) => {
      const [reset, keep, candidate] = gruGates(input, hidden, row, unit);
      const g = at(gradient, row, unit);
      const ofCandidate = g * (1 - keep) * (1 - candidate ** 2);
      const ofKeep = g * (at(state, row, unit) - candidate) * keep * (1 - keep);
      const ofReset = ofCandidate * at(hidden, row, 2 * state.columns + unit) * reset * (1 - reset);
      setGates(ofInput, row, unit, [ofReset, ofKeep, ofCandidate]);
      setGates(ofHidden, row, unit, [ofReset, ofKeep, ofCandidate * reset]);
      return g * keep;
    }),
  lstm: (next, gates, cell) =>
    forCells(cell, (row, unit) => {
      const [, , , output, memory] = lstmGates(gates, cell, row, unit);
      setGates(next, row, unit, [output * Math.tanh(memory), memory]);
    }),
  lstmGradient: (ofGates, ofCell, gradient, gates, cell) =>
    fill(ofCell, (row, unit) => {
      const [input, forget, candidate, output, memory] = lstmGates(gates, cell, row, unit);
      const [g, shown] = [at(gradient, row, unit), Math.tanh(memory)];
      const ofMemory = at(gradient, row, cell.columns + unit) + g * output * (1 - shown ** 2);
      setGates(ofGates, row, unit, [
        ofMemory * candidate * input * (1 - input),
        ofMemory * at(cell, row, unit) * forget * (1 - forget),
        ofMemory * input * (1 - candidate ** 2),
        g * shown * output * (1 - output),
      ]);
      return ofMemory * forget;
    }),
  adam: (weights, mean, square, gradient, gradientScale, decay, meanRate, squareRate, stepSize, epsilon) =>
    fill(weights, (_row, _column, i) => {
      const g = gradientScale * gradient.data[i] + decay * weights.data[i];
      mean.data[i] += meanRate * (g - mean.data[i]);
      square.data[i] += squareRate * (g * g - square.data[i]);
      return weights.data[i] - (stepSize * mean.data[i]) / (Math.sqrt(square.data[i]) + epsilon);
    }),
};

/** Plain loops in double precision: what the other backends are tested against, and what gradients are checked on. */
export const reference: Backend = { name: "reference", kernels, allocate: (length) => new Float64Array(length) };
