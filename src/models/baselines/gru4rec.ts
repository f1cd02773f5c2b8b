import { catalogueScores, dropout, gather, lastOf, type Tensor } from "../../compute/index.js";
import { networkCost, newestOf } from "../neural/cost.js";
import { linear, recurrent } from "../neural/layers.js";
import { option, trainingOptions } from "../neural/options.js";
import { xavierNormal, xavierUniform } from "../neural/parameters.js";
import { sequencesOf, type Sequences } from "../neural/sequences.js";
import { customersPerStep, defineBaseline, SEARCH } from "./baseline.js";
import { customerObjective, newest } from "./sequences.js";
import { itemCrossEntropy, maxItems } from "./tokens.js";

/**
 * GRU4Rec (Hidasi, Karatzoglou, Baltrunas and Tikk, ICLR 2016) over a history flattened into items. The output o after
 * a basket's last item predicts the whole next basket: score(i) = o·Eᵢ, with one softmax over the catalogue.
 */
export const gru4rec = defineBaseline({
  name: "gru4rec",
  summary: "GRU4Rec: a recurrent network over the customer's purchases, one item at a time.",
  options: {
    dim: option.dim.default(64).describe("the width of embeddings"),
    hidden: option.dim.default(128).describe("the width of the recurrent state"),
    maxItems: maxItems.default(100),
    dropout: option.dropout.default(0.3),
    ...trainingOptions,
    batchSize: customersPerStep,
    learningRate: option.learningRate.default(0.01),
  },
  search: SEARCH,
  cost(size, options) {
    const { baskets, purchases } = newestOf(size, Infinity, options.maxItems);
    return networkCost(size, options, {
      examples: size.customers,
      positions: 3 * purchases,
      scorings: baskets,
      rows: size.items,
    });
  },
  network(parameters, histories, options) {
    const { dim, hidden, dropout: rate } = options;
    const window = newest(Infinity, options.maxItems);
    const items = parameters.create("items", histories.itemCount, dim, xavierNormal);
    const gru = recurrent(parameters, "gru", "gru", dim, hidden, { weight: xavierUniform, bias: null });
    const output = linear(parameters, "output", hidden, dim);

    /** The output after every basket: [baskets, dim]. */
    function encode({ baskets, start }: Sequences): Tensor {
      const itemStart = start.map((basket) => baskets.start[basket]);
      const states = gru(dropout(gather(items, baskets.members), rate), itemStart);
      return output(gather(states, lastOf(baskets.start)));
    }

    return {
      scores(queries) {
        const sequences = sequencesOf(queries.map(({ history }) => window(history)));
        return catalogueScores({ states: gather(encode(sequences), lastOf(sequences.start)), items });
      },
      objective: () =>
        customerObjective(histories, window, "every", (windows, targets, random) => {
          // The order within a basket means nothing, so none must be learned.
          const shuffled = windows.map((baskets) =>
            baskets.map(({ items }) => ({ items: random.shuffle(items.slice()) })),
          );
          return itemCrossEntropy({ states: encode(sequencesOf(shuffled)), items }, targets);
        }),
      optimizer: { maxGradientNorm: 5 },
    };
  },
});
