/** One record, as bytes: cell i is `bytes[starts[i] … ends[i])`. It is valid only until the next one is read. */
export interface Row {
  bytes: Buffer;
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
  /** Visits the rows from the top, until `visit` returns true. */
  scan(visit: (row: Row) => boolean | void): Promise<void>;
}

export function rowOf(cells: readonly string[], line: number): Row {
  const wellFormed = cells.map((cell) => Buffer.from(cell));
  let end = 0;
  const ends = wellFormed.map((cell) => (end += cell.length));
  return { bytes: Buffer.concat(wellFormed), starts: [0, ...ends], ends, width: cells.length, line, broken: false };
}
