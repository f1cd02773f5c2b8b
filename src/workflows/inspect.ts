import { formatDay } from "../data/days.js";
import { basketCount, daySpan } from "../data/histories.js";
import type { Orders } from "../data/orders.js";
import type { SourceReport } from "../data/read/source.js";

export interface Inspection {
  customers: number;
  items: number;
  baskets: number;
  purchases: number;
  firstDate: string | null;
  lastDate: string | null;
  skippedRows: Record<string, number>;
}

export function inspect({ histories, customerIds, source }: Orders & { source?: SourceReport }): Inspection {
  const span = daySpan(histories);
  return {
    customers: customerIds.length,
    items: histories.itemCount,
    baskets: basketCount(histories),
    purchases: histories.items.length,
    firstDate: span ? formatDay(span.first) : null,
    lastDate: span ? formatDay(span.last) : null,
    skippedRows: source?.skippedRows ?? {},
  };
}
