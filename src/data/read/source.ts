/** What was understood of one file. */
export interface FileReport {
  path: string;
  /** Such as "CSV" or "Parquet". */
  format: string;
  /** Such as "Shopify" or "table". */
  layout: string;
  /** For each role (customer, order, date, item, name, quantity…), the headers that served, best first. */
  columns: Record<string, string[]>;
  /** Records below the header. */
  rows: number;
}

/** What was understood of the order files, and what was left out. */
export interface SourceReport {
  files: FileReport[];
  basket: "order" | "day";
  /** Rows that are not purchases by a known customer, by reason. */
  skippedRows: Record<string, number>;
  /** Orders that the files mark as cancelled, refunded or failed as a whole. */
  cancelledOrders: { customer: string; order: string }[];
  /** Assumptions made and rows that could not be read, a sentence each. */
  notes: string[];
}
