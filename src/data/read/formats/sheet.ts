/** One record, as bytes: cell i is `bytes[starts[i] … ends[i])`. The bytes last; the object is used again. */
export interface Row {
  bytes: Buffer;
  /** Of the same bytes. */
  view: DataView;
  starts: number[];
  ends: number[];
  width: number;
  /** Where a person finds it, counted from 1. */
  line: number;
  /** Whether a quote is left open. */
  broken: boolean;
}

/** A grid of cells, which may or may not hold a table. */
export interface Sheet {
  format: string;
  /** Of a worksheet. Sheets without a name are different ways to split one file into cells. */
  name?: string;
  /** What a row's `line` counts. */
  unit: "line" | "row" | "record";
  /** Whether a program wrote it, so that it has no totals or notes. */
  recordsOnly?: boolean;
  /** Visits the rows from the top, until `visit` returns true. */
  scan(visit: (row: Row) => boolean | void): Promise<void>;
}

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function rowOf(cells: readonly string[], line: number): Row {
  const bytes = Buffer.allocUnsafe(cells.reduce((size, cell) => size + 3 * cell.length, 0));
  let end = 0;
  const ends = cells.map((cell) => (end += cell ? bytes.write(cell, end) : 0));
  return { bytes, view: viewOf(bytes), starts: [0, ...ends], ends, width: cells.length, line, broken: false };
}
