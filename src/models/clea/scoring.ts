import {
  catalogueScores,
  gather,
  infer,
  logProbabilities,
  scope,
  segmentSoftmax,
  zeros,
  type Logits,
  type Tensor,
} from "../../compute/index.js";
import { purchaseCounts, type History } from "../../data/histories.js";
import type { Ranker } from "../../ranking/ranker.js";
import type { Scores } from "../../ranking/scores.js";
import { chunks, range } from "../../runtime/arrays.js";
import type { DenoisingExplanation } from "../explanation.js";
import type { Predictor, Query } from "../model.js";
import { densePredictor } from "../neural/predictor.js";
import { isKept, splitBy, type Clea, type Encoder } from "./network.js";
import type { CleaOptions } from "./options.js";
import { contextsOf, examplesOf, type Examples } from "./views.js";

/** The softmax of each row: [examples, catalogue]. */
function distributions(logits: Logits): Tensor {
  const rowStart = range(logits.states.rows + 1).map((row) => row * logits.items.rows);
  return segmentSoftmax(catalogueScores(logits), rowStart);
}

/** Scores by P⁰: one softmax per customer. */
export function anchorPredictor(encoder: Encoder, maxBaskets: number): Predictor {
  return densePredictor((queries) =>
    distributions(encoder.anchor(queries.map(({ history }) => history.slice(-maxBaskets)))),
  );
}

/** Up to half of `size` from the customer's own items, most often bought first, and the others by P⁰. */
export function shortlistOf(
  history: History,
  anchor: Scores,
  size: number,
  ranker: Ranker,
  allows?: Query["allows"],
): Int32Array {
  const counts = purchaseCounts(history);
  const bought = { items: Int32Array.from(counts.keys()), values: Float32Array.from(counts.values()) };
  const own = new Set(ranker.top(bought, Math.floor(size / 2), allows).items);
  const others = ranker.top(anchor, size - own.size, (item) => !own.has(item) && (!allows || allows(item)));
  return Int32Array.from([...own, ...others.items]);
}

/** Candidates are scored this many at a time, or fewer if they would meet more purchases than this in all. */
const MOST_CANDIDATES = 256;
const MOST_PURCHASES = 2 ** 17;

/** Runs `work` on one history with each of `candidates`, in parts that bound the memory. */
function perCandidate<Result>(
  history: History,
  candidates: Int32Array,
  work: (examples: Examples) => Result[],
): Result[] {
  const contexts = contextsOf([history]);
  const size = Math.min(MOST_CANDIDATES, Math.ceil(MOST_PURCHASES / contexts.baskets.members.length));
  return [...chunks(candidates, size)].flatMap((part) =>
    scope(() => work(examplesOf(contexts, new Int32Array(part.length), part))),
  );
}

/** Scores by P⁺. That takes a softmax over the catalogue per candidate, so a query without candidates gets a shortlist. */
export function cleaPredictor(
  clea: Clea,
  ranker: Ranker,
  { maxBaskets, shortlist }: Pick<CleaOptions, "maxBaskets" | "shortlist">,
): Predictor {
  const { encoder, generator } = clea;
  const anchors = anchorPredictor(encoder, maxBaskets);
  // All candidates that keep nothing of a history share one state, and so one softmax.
  const nothing = { start: range(2), baskets: { start: new Int32Array(2), members: new Int32Array() } };
  const withNothingKept = infer(() => distributions(encoder.logits(encoder.embeddings, nothing, zeros(0, 1))));

  function probabilities(examples: Examples): number[] {
    const { candidates } = examples;
    const view = splitBy(generator.gates(examples), "kept", examples, clea.soft);
    const firstEntry = view.start.map((basket) => view.baskets.start[basket]);
    const keeping = range(candidates.length).filter((example) => firstEntry[example + 1] > firstEntry[example]);
    const logits = clea.logits(examples, view);
    const items = keeping.map((example) => candidates[example]);
    const { data } = logProbabilities({ ...logits, states: gather(logits.states, keeping) }, items);
    const values = Array.from(candidates, (item) => withNothingKept.data[item]);
    keeping.forEach((example, position) => (values[example] = Math.exp(data[position])));
    return values;
  }

  /** Both lists begin with the items that the generator is surest of. */
  function explanations(examples: Examples): DenoisingExplanation[] {
    const gates = generator.gates(examples).data;
    const items = examples.contexts.items.members;
    return Array.from(examples.candidates, (_, example) => {
      const gate = (row: number): number => gates[examples.firstPair[example] + row];
      const ranked = [...items.keys()].sort((a, b) => gate(b) - gate(a)).map((row) => items[row]);
      const kept = items.filter((_, row) => isKept(gate(row))).length;
      return { kind: "denoised", kept: ranked.slice(0, kept), dropped: ranked.slice(kept).reverse() };
    });
  }

  return {
    score(queries) {
      const anchorScores = anchors.score(queries);
      return queries.map(({ history, k, allows, candidates }, position) => {
        const seen = history.slice(-maxBaskets);
        const items = candidates ?? shortlistOf(seen, anchorScores[position], Math.max(shortlist, k), ranker, allows);
        return { items, values: Float64Array.from(perCandidate(seen, items, probabilities)) };
      });
    },
    explain: ({ history }, items) => perCandidate(history.slice(-maxBaskets), Int32Array.from(items), explanations),
  };
}
