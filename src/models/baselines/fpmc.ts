import { add, gather, groupsOf, matmul, mean, pairDots, type Tensor } from "../../compute/index.js";
import { customerCount, type History } from "../../data/histories.js";
import type { Groups } from "../../runtime/arrays.js";
import { networkCost } from "../neural/cost.js";
import { nextBaskets } from "../neural/examples.js";
import { option, trainingOptions } from "../neural/options.js";
import { xavierNormal } from "../neural/parameters.js";
import { defineBaseline, SEARCH } from "./baseline.js";
import { drawNegatives, rankingLosses } from "./negatives.js";
import { gatherMean } from "./sequences.js";

/**
 * Every step updates every customer's taste, so an epoch would cost the square of their number. For each this many rows
 * of weights, a step therefore takes one batch.
 */
const ROWS_PER_BATCH = 2 ** 17;
const batchesPerStep = (customers: number, items: number): number =>
  Math.ceil((customers + 3 * items) / ROWS_PER_BATCH);

/**
 * FPMC (Rendle, Freudenthaler and Schmidt-Thieme, WWW 2010): matrix factorisation plus a factorised Markov chain.
 * score(i) = Pᵤ·Aᵢ + Cᵢ·(the mean of Fⱼ over the items j of the last basket), trained by BPR on every transition.
 */
export const fpmc = defineBaseline({
  name: "fpmc",
  summary: "FPMC: a customer's learned taste, plus what tends to follow the items of their last basket.",
  options: { dim: option.dim.default(64), weightDecay: option.weightDecay.default(0), ...trainingOptions },
  search: { dim: SEARCH.dim, learningRate: SEARCH.learningRate, weightDecay: { values: [0, 1e-5, 1e-4, 1e-3] } },
  perCustomer: ["customers"],
  cost(size, options) {
    const { repeatVisits: examples, customers, items } = size;
    const batchSize = options.batchSize * batchesPerStep(customers, items);
    return networkCost(
      size,
      { ...options, batchSize },
      { examples, positions: 2 * examples, scorings: 0, rows: customers + 3 * items },
    );
  },
  network(parameters, histories, { dim, batchSize }) {
    const { itemCount } = histories;
    const tastes = parameters.create("customers", customerCount(histories), dim, xavierNormal);
    const [liked, following, preceding] = ["liked", "following", "preceding"].map((name) =>
      parameters.create(name, itemCount, dim, xavierNormal),
    );

    /** A customer who came after training has the taste 0. */
    function contexts(queries: readonly { history: History; customer?: number }[]): { taste: Tensor; last: Tensor } {
      const customers = groupsOf(queries.map(({ customer }) => (customer === undefined ? [] : [customer])));
      const baskets = groupsOf(queries.map(({ history }) => history[history.length - 1].items));
      return { taste: gather(tastes, customers), last: gatherMean(preceding, baskets) };
    }

    return {
      scores(queries) {
        const { taste, last } = contexts(queries);
        return matmul(last, following, { transposeB: true, bias: matmul(taste, liked, { transposeB: true }) });
      },
      optimizer: { batchSize: batchSize * batchesPerStep(tastes.rows, itemCount) },
      objective() {
        const { count, customer, history, target } = nextBaskets(histories);
        return {
          count,
          loss(batch, random) {
            const { taste, last } = contexts(
              Array.from(batch, (n) => ({ history: history(n, 1), customer: customer(n) })),
            );
            const score = (items: Groups): Tensor =>
              add(pairDots(taste, liked, items), pairDots(last, following, items));
            const targets = groupsOf(Array.from(batch, target));
            return mean(rankingLosses(score, targets, drawNegatives(targets, 1, itemCount, random)));
          },
        };
      },
    };
  },
});
