/**
 * The ways to name one column, best first. Each is a regular expression for the whole of a {@link headerKey}, such as
 * "customer(id|no)".
 */
export type Names = readonly string[];

/**
 * A header without case, accents, spaces, punctuation or RecBole's type: "Order #" is "orderno". Of a list in JSON,
 * "items[].sku" is "lineitemsku", but "items[].id" is "listedid", since unlike a "line item id" it may be the item's.
 */
function headerKey(header: string): string {
  return header
    .slice(0, 100)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/:(token|float)(_seq)?$/, "")
    .replace(/^.*\[\]\.id$/, "listedid")
    .replace(/^.*\[\]\./, "lineitem")
    .replace(/(?<=.)#|n°/g, "no")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

const patterns = new Map<string, RegExp>();

/** A header row, ready to be searched. */
export class Headers {
  /** For each header, its key with and without a remark in brackets: "Quantity (pcs)". */
  private readonly keys: string[][];

  constructor(readonly texts: readonly string[]) {
    this.keys = texts.map((text) => [headerKey(text), headerKey(text.slice(0, 100).replace(/[(（].*[)）]$/, ""))]);
  }

  /** The position of the column with the best of the names. */
  find(names: Names): number | undefined {
    for (const name of names) {
      if (!patterns.has(name)) patterns.set(name, new RegExp(`^(?:${name})$`, "u"));
      const pattern = patterns.get(name)!;
      const position = this.keys.findIndex(([key, short]) => pattern.test(key) || pattern.test(short));
      if (position >= 0) return position;
    }
    return undefined;
  }

  /** The position of a header that the user named: exactly, or but for case and punctuation. */
  named(header: string): number | undefined {
    const wanted = headerKey(header);
    const exact = this.texts.indexOf(header.trim().normalize());
    const position = exact >= 0 ? exact : this.keys.findIndex(([key]) => key && key === wanted);
    return position < 0 ? undefined : position;
  }
}

/** Users' text inside a message: in quotes, on one line, and cut if long. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
