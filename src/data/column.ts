/** A column of text without a string per row: row r holds `values[codes[r]]`. A blank cell is "". */
export interface Column {
  values: readonly string[];
  codes: Int32Array;
}

export function cellAt({ values, codes }: Column, row: number): string {
  return values[codes[row]];
}

/** Gives each distinct text a code, in order of first appearance. */
export class Dictionary {
  readonly values: string[] = [];
  private readonly codes = new Map<string, number>();

  codeOf(text: string): number {
    let code = this.codes.get(text);
    if (code === undefined) this.codes.set(text, (code = this.values.push(text) - 1));
    return code;
  }
}

export function columnOf(length: number, textOf: (row: number) => string): Column {
  const dictionary = new Dictionary();
  const codes = new Int32Array(length);
  for (let row = 0; row < length; row++) codes[row] = dictionary.codeOf(textOf(row));
  return { values: dictionary.values, codes };
}

/** `table[positions[0]], table[positions[1]], …` */
export function gather<T extends Int32Array | Float32Array>(table: T, positions: Int32Array): T {
  const picked = new (table.constructor as new (length: number) => T)(positions.length);
  for (let index = 0; index < positions.length; index++) picked[index] = table[positions[index]];
  return picked;
}
