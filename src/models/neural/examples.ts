import { basketAt, customerCount, type Histories, type History } from "../../data/histories.js";

/** Every basket but a customer's first, as a target to be predicted from the baskets before it. */
export interface NextBaskets {
  count: number;
  customer(example: number): number;
  /** The newest `maxBaskets` baskets before the target, oldest first. */
  history(example: number, maxBaskets: number): History;
  target(example: number): Int32Array;
}

export function nextBaskets(histories: Histories): NextBaskets {
  const { customerStart } = histories;
  const customers = new Int32Array(customerStart[customerCount(histories)]);
  const baskets = new Int32Array(customers.length);
  let count = 0;
  for (let customer = 0; customer < customerCount(histories); customer++) {
    for (let basket = customerStart[customer] + 1; basket < customerStart[customer + 1]; basket++, count++) {
      customers[count] = customer;
      baskets[count] = basket;
    }
  }
  return {
    count,
    customer: (example) => customers[example],
    history(example, maxBaskets) {
      const first = Math.max(customerStart[customers[example]], baskets[example] - maxBaskets);
      const history = [];
      for (let basket = first; basket < baskets[example]; basket++) history.push(basketAt(histories, basket));
      return history;
    },
    target: (example) => basketAt(histories, baskets[example]).items,
  };
}
