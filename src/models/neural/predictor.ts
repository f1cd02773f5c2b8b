import { infer, type Tensor } from "../../compute/index.js";
import type { Predictor, Query } from "../model.js";

/** A predictor from a function that scores the whole catalogue: [queries, items]. */
export function densePredictor(scores: (queries: readonly Query[]) => Tensor): Predictor {
  let largest: Tensor | undefined;
  return {
    score(queries) {
      const result = infer(() => scores(queries), largest);
      if (result.rows > (largest?.rows ?? 0)) largest = result;
      return queries.map((_, position) => ({ values: result.row(position) }));
    },
  };
}
