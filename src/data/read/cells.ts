import { decode } from "iconv-lite";
import { isUtf8 } from "node:buffer";
import { randomInt } from "node:crypto";
import { type Column, mapColumn } from "../column.js";
import type { Row } from "./formats/sheet.js";

/** What a cell that is not UTF-8 is taken to be: the code page of Excel in Western Europe and the Americas. */
export const ASSUMED_ENCODING = "windows-1252";

/** How databases, pandas, R and spreadsheets write that a value is missing. */
const MISSING = new Set(["NULL", "null", "\\N", "N/A", "n/a", "#N/A", "NA", "<NA>", "NaN", "nan", "NaT", "None"]);

/** A cell as a person reads it: without stray spaces, invisible characters or a spreadsheet's marks for "this is text". */
export function cleanCell(text: string): string {
  if (/[^!-~ ]/.test(text)) {
    text = text
      .replace(/[\0\u200b\ufeff]/g, "")
      .replace(/[\t\r\n\u00a0\u202f]+/g, " ")
      .normalize();
  }
  text = text.trim();
  if (text[0] === "=" || text[0] === "'") text = text.replace(/^="(.*)"$|^'(\+?\d+|[=+@-].*)$/, "$1$2");
  return text.length <= 4 && MISSING.has(text) ? "" : text;
}

function decodeCell(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString("utf8", start, end);
  const cell = text.includes("\ufffd") && bytes.subarray(start, end);
  return cell && !isUtf8(cell) ? decode(cell, ASSUMED_ENCODING) : text;
}

export function cellsOf({ bytes, starts, ends, width }: Row): string[] {
  return Array.from({ length: width }, (_, cell) => cleanCell(decodeCell(bytes, starts[cell], ends[cell])));
}

/** Whether the cells from `first` on hold nothing but white space. */
export function isBlankFrom({ bytes, starts, ends, width }: Row, first: number): boolean {
  for (let cell = first; cell < width; cell++) {
    for (let at = starts[cell]; at < ends[cell]; at++) if (bytes[at] > 32) return false;
  }
  return true;
}

/** A list of integers that grows. */
export class Int32List {
  length = 0;
  data = new Int32Array(256);

  push(value: number): void {
    if (this.length === this.data.length) {
      const full = this.data;
      (this.data = new Int32Array(2 * full.length)).set(full);
    }
    this.data[this.length++] = value;
  }

  toArray(): Int32Array {
    return this.data.subarray(0, this.length);
  }
}

/** Collects a column from cells' bytes through an open-addressing hash table, so that only distinct texts become strings. */
export class ColumnBuilder {
  /** Text c is `texts[bounds[c] … bounds[c + 1])`. */
  private texts = Buffer.alloc(4096);
  private readonly bounds = new Int32List();
  private readonly codes = new Int32List();
  /** Pairs of a text's hash and its code + 1; 0 marks a free slot. */
  private slots = new Int32Array(256);
  /** Random, so that no file can be built to collide. The codes do not depend on it. */
  private readonly seed = randomInt(2 ** 30);
  private previous = -1;

  constructor() {
    this.bounds.push(0);
  }

  get distinct(): number {
    return this.bounds.length - 1;
  }

  add(bytes: Buffer, start: number, end: number): void {
    // The lines of an order repeat its customer, id and date.
    if (this.previous < 0 || !this.matches(this.previous, bytes, start, end))
      this.previous = this.find(bytes, start, end);
    this.codes.push(this.previous);
  }

  finish(): { column: Column; utf8: boolean } {
    const bounds = this.bounds.toArray();
    const texts = this.texts.subarray(0, bounds[this.distinct]);
    const values = Array.from({ length: this.distinct }, (_, code) =>
      decodeCell(texts, bounds[code], bounds[code + 1]),
    );
    return { column: mapColumn({ values, codes: this.codes.toArray() }, cleanCell), utf8: isUtf8(texts) };
  }

  private matches(code: number, bytes: Buffer, start: number, end: number): boolean {
    const { texts } = this;
    let other = this.bounds.data[code + 1];
    if (other - this.bounds.data[code] !== end - start) return false;
    while (end > start) if (bytes[--end] !== texts[--other]) return false;
    return true;
  }

  private find(bytes: Buffer, start: number, end: number): number {
    let hash = this.seed; // FNV-1a
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    hash ^= hash >>> 15;
    const { slots } = this;
    let slot = (2 * hash) & (slots.length - 1);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot] === hash && this.matches(slots[slot + 1] - 1, bytes, start, end)) return slots[slot + 1] - 1;
    }
    let used = this.bounds.data[this.distinct];
    if (used + end - start > this.texts.length) this.texts = Buffer.concat([this.texts], 2 * (used + end - start));
    while (start < end) this.texts[used++] = bytes[start++];
    this.bounds.push(used);
    slots[slot] = hash;
    slots[slot + 1] = this.distinct;
    if (4 * this.distinct > slots.length) this.grow();
    return this.distinct - 1;
  }

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (2 * old[from]) & (slots.length - 1);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
  }
}
