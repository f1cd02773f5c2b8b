import { basketCount, customerCount, type Histories } from "../data/histories.js";
import { range } from "../runtime/arrays.js";

/** Some of a shop's customers and items, renumbered. `customers` and `items` give each one's index in the source. */
export interface Subset {
  histories: Histories;
  customers: Int32Array;
  items: Int32Array;
}

/** Keeps the given customers and items, numbered in the given order. Baskets left empty are dropped. */
export function subsetOf(source: Histories, customers: Int32Array, items: Int32Array): Subset {
  const renumbered = new Int32Array(source.itemCount).fill(-1);
  items.forEach((item, index) => (renumbered[item] = index));
  const customerStart = new Int32Array(customers.length + 1);
  const basketStart = new Int32Array(basketCount(source) + 1);
  const kept = new Int32Array(source.items.length);
  const quantities = source.quantities?.slice();
  const days = source.days?.slice();
  let [baskets, purchases] = [0, 0];
  customers.forEach((customer, index) => {
    for (let basket = source.customerStart[customer]; basket < source.customerStart[customer + 1]; basket++) {
      for (let purchase = source.basketStart[basket]; purchase < source.basketStart[basket + 1]; purchase++) {
        const item = renumbered[source.items[purchase]];
        if (item < 0) continue;
        // An insertion sort, since renumbering leaves a basket nearly in order.
        let place = purchases++;
        for (; place > basketStart[baskets] && kept[place - 1] > item; place--) {
          kept[place] = kept[place - 1];
          if (quantities) quantities[place] = quantities[place - 1];
        }
        kept[place] = item;
        if (quantities) quantities[place] = source.quantities![purchase];
      }
      if (purchases === basketStart[baskets]) continue;
      if (days) days[baskets] = source.days![basket];
      basketStart[++baskets] = purchases;
    }
    customerStart[index + 1] = baskets;
  });
  const histories = {
    itemCount: items.length,
    customerStart,
    basketStart: basketStart.subarray(0, baskets + 1),
    items: kept.subarray(0, purchases),
    quantities: quantities?.subarray(0, purchases),
    days: days?.subarray(0, baskets),
  };
  return { histories, customers, items };
}

/** A customer needs `partners` distinct items and `baskets` baskets; an item needs `partners` distinct buyers. */
export interface Filter {
  partners: number;
  baskets: number;
}

/** Removes the customers and items that fall short, again and again until none does. */
export function applyFilter(source: Histories, least: Filter): Subset {
  const { customerStart, basketStart, itemCount } = source;
  let customers = range(customerCount(source));
  let items = range(itemCount);
  for (;;) {
    const remains = new Uint8Array(itemCount);
    for (const item of items) remains[item] = 1;
    const lastBuyer = new Int32Array(itemCount).fill(-1);
    const buyers = new Int32Array(itemCount);
    const active = customers.filter((customer) => {
      let [distinct, baskets] = [0, 0];
      for (let basket = customerStart[customer]; basket < customerStart[customer + 1]; basket++) {
        let holdsAny = false;
        for (let purchase = basketStart[basket]; purchase < basketStart[basket + 1]; purchase++) {
          const item = source.items[purchase];
          if (!remains[item]) continue;
          holdsAny = true;
          if (lastBuyer[item] === customer) continue;
          lastBuyer[item] = customer;
          buyers[item]++;
          distinct++;
        }
        if (holdsAny) baskets++;
      }
      return distinct >= least.partners && baskets >= least.baskets;
    });
    const sold = items.filter((item) => buyers[item] >= least.partners);
    if (active.length === customers.length && sold.length === items.length) return subsetOf(source, customers, items);
    [customers, items] = [active, sold];
  }
}
