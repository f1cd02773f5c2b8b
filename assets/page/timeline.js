import { $, h } from "./dom.js";
import { counted, dayText, nameOf, percent } from "./words.js";

/** How many items and orders are drawn at first, and on request. */
const SIZES = { short: { items: 14, orders: 12 }, long: { items: 300, orders: 60 } };

/** Draws items against orders, oldest on the left, with the prediction as the last column. */
export function showTimeline(allOrders, predicted, expanded) {
  const size = expanded ? SIZES.long : SIZES.short;
  const orders = allOrders.slice(-size.orders);
  const next = new Map(predicted.map((item) => [item.item_id, item]));
  const items = itemRows(orders, next);
  const isCut = items.length > size.items || allOrders.length > size.orders;
  Object.assign($("all-purchases"), { hidden: !isCut && !expanded, textContent: expanded ? "Show less" : "Show more" });
  if (orders.length === 0)
    return $("timeline").replaceChildren(h("p.empty", {}, "No orders yet. Add the first below."));

  const skipped = allOrders.length - orders.length;
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, `${Math.min(size.items, items.length)} of ${counted(items.length, "item")}`),
    orders.map((order, place) => orderHead(order, orders[place - 1], skipped + place + 1)),
    h("th.next", { scope: "col" }, "Next"),
  );
  const rows = items.slice(0, size.items).map(({ item, quantities }) =>
    h(
      item.available === false ? "tr.sold-out" : "tr",
      {},
      h("th", { scope: "row", title: nameOf(item) }, h("bdi", {}, nameOf(item))),
      orders.map((_, place) => h("td", {}, quantities[place] && dot("span.dot", `Bought ${quantities[place]}`))),
      h("td.next", {}, next.has(item.item_id) && forecast(next.get(item.item_id))),
    ),
  );
  $("timeline").replaceChildren(h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
  $("timeline").scrollLeft = $("timeline").scrollWidth;
}

/** The predicted items first, then those of the newest order and the most often bought. */
function itemRows(orders, next) {
  const rows = new Map();
  orders.forEach((order, place) => {
    for (const item of order.items) {
      if (!rows.has(item.item_id)) rows.set(item.item_id, { item, quantities: [], times: 0 });
      const row = rows.get(item.item_id);
      row.quantities[place] = item.quantity;
      row.times++;
    }
  });
  const listed = [...next.values()]
    .filter(({ repeat }) => repeat)
    .map((item) => rows.get(item.item_id) ?? { item, quantities: [] });
  const isNewest = (row) => row.quantities.length === orders.length;
  const others = [...rows.values()].filter(({ item }) => !next.has(item.item_id));
  return [...listed, ...others.sort((a, b) => isNewest(b) - isNewest(a) || b.times - a.times)];
}

function orderHead({ order_id, date }, previous, number) {
  const title = [order_id && `Order ${order_id}`, date && dayText(date)].filter(Boolean).join(", ");
  if (!date) return h("th", { scope: "col", title }, String(number));
  const month = date.slice(0, 7) === previous?.date?.slice(0, 7) ? "" : dayText(date, { month: "short" }).slice(0, 3);
  return h("th", { scope: "col", title }, h("b", {}, month), dayText(date, { day: "numeric" }));
}

function dot(selector, title) {
  return h(selector, { role: "img", title });
}

function forecast({ probability }) {
  const ring = dot("span.dot.forecast", probability === undefined ? "Predicted" : percent(probability));
  ring.style.setProperty("--share", `${100 * (probability ?? 1)}%`);
  return ring;
}
