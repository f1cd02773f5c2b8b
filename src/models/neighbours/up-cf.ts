import { z } from "zod";
import { customerCount, historyOf, type History } from "../../data/histories.js";
import { defineModel } from "../model.js";
import { largest } from "./largest.js";
import { matrixOf, multiply, SparseSum, transpose, zeroScores, type SparseVector } from "./sparse.js";

/**
 * UP-CF@r (Faggioli, Polato and Aiolli, UMAP 2020). score(i) = Σᵥ w(u, v)^q · πᵥ(i) over the customers most like u,
 * who is one of them with w = 1. πᵥ(i) is the share of v's last r baskets that hold i, and
 * w(u, v) = |Hᵤ ∩ Hᵥ| / (|Hᵤ|^α · |Hᵥ|^(1 − α)) for the sets H of items bought.
 */
export const upCf = defineModel({
  name: "up-cf",
  summary: "UP-CF@r: what the customer and those with similar purchases bought in their recent baskets.",
  options: {
    maxBaskets: z.int().min(1).max(10_000).default(25).describe("r: how many recent baskets count towards popularity"),
    asymmetry: z.number().min(0).max(1).default(0.75).describe("α of the asymmetric cosine; 0.5 is the plain cosine"),
    locality: z.number().min(0).max(1000).default(10).describe("q: the power to which similarities are raised"),
    neighbours: z.int().min(0).max(100_000).default(100).describe("how many customers count, oneself too; 0 is all"),
    popularity: z
      .enum(["share", "binary"])
      .default("share")
      .describe("an item is worth its share of the recent baskets, or 1 if any of them holds it"),
    similarityWindow: z
      .enum(["all", "recent"])
      .default("all")
      .describe("compare customers by all their baskets, or by the recent ones"),
  },
  search: {
    maxBaskets: { values: [1, 5, 25, 100] },
    asymmetry: { min: 0, max: 1, step: 0.25 },
    locality: { values: [1, 5, 10, 50, 100, 1000] },
    neighbours: { values: [0, 10, 100, 300, 600, 900] },
    popularity: { values: ["share", "binary"] },
  },
  load({ histories, ranker }, { maxBaskets, asymmetry, locality, neighbours, popularity, similarityWindow }) {
    const sum = new SparseSum(histories.itemCount);
    const popularityOf = (history: History): SparseVector => {
      const recent = history.slice(-maxBaskets);
      return popularity === "share" ? sum.ofBaskets(recent, () => 1 / recent.length) : sum.unionOf(recent);
    };
    const itemsOf = (history: History): SparseVector =>
      sum.unionOf(similarityWindow === "recent" ? history.slice(-maxBaskets) : history);

    const similarities = new Float64Array(customerCount(histories));
    const popularities = matrixOf(similarities.length, (customer) => popularityOf(historyOf(histories, customer)));
    const bought = matrixOf(similarities.length, (customer) => itemsOf(historyOf(histories, customer)));
    const buyers = transpose(bought, histories.itemCount);
    const scales = similarities.map((_, v) => Math.max(1, bought.start[v + 1] - bought.start[v]) ** (asymmetry - 1));
    const others = neighbours === 0 ? similarities.length : neighbours - 1;
    const rest = zeroScores(ranker, histories.itemCount);

    function compareWithEveryone(own: SparseVector): void {
      multiply(own, buyers, similarities);
      const ownScale = own.items.length ** -asymmetry;
      for (let other = 0; other < similarities.length; other++) similarities[other] *= ownScale * scales[other];
    }

    return {
      score: (queries) =>
        queries.map(({ history, customer }) => {
          compareWithEveryone(itemsOf(history));
          if (customer !== undefined) similarities[customer] = 0;
          sum.addVector(popularityOf(history), 1);
          for (const other of largest(similarities, others, 0)) {
            sum.addRow(popularities, other, similarities[other] ** locality);
          }
          return { ...sum.take(), rest };
        }),
    };
  },
});
