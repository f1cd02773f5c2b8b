/** Many short strings as one UTF-8 buffer: string i is `bytes[start[i] … start[i + 1])`. */
export interface TextColumn {
  bytes: Uint8Array;
  start: Int32Array;
}

export function packTexts(length: number, textOf: (index: number) => string): TextColumn {
  const start = new Int32Array(length + 1);
  for (let index = 0; index < length; index++) start[index + 1] = start[index] + Buffer.byteLength(textOf(index));
  const buffer = Buffer.alloc(start[length]);
  for (let index = 0; index < length; index++) buffer.write(textOf(index), start[index]);
  return { bytes: new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length), start };
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function textAt({ bytes, start }: TextColumn, index: number): string {
  return decoder.decode(bytes.subarray(start[index], start[index + 1]));
}

export function unpackTexts(column: TextColumn): string[] {
  return Array.from({ length: column.start.length - 1 }, (_, index) => textAt(column, index));
}
