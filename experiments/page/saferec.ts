import { SAFEREC_BASELINES, SAFEREC_SETS, SAFEREC_TABLE } from "../plan.js";
import { published } from "../published.js";
import { leadTable } from "./claims.js";
import { blocks, bullets, listed, SET_LABELS } from "./markdown.js";
import { captionOf, paperTable } from "./paper-table.js";
import type { Results } from "./results.js";

const ACCURACIES = ["recall@10", "recall@100", "ndcg-hits@10", "ndcg-hits@100"];

export function saferecSection(results: Results): string {
  return blocks(
    "## SAFERec",
    "Under the [`saferec` protocol](evaluation.md#protocols), which ranks the whole catalogue. " +
      "The paper gave every model 50 trials; here a model has the trials that its row names, or else its defaults.",
    leadTable("saferec", results),
    bullets(
      leadCount(results),
      noveltyNote(results),
      ndcgNote(results),
      "The paper's P-Pop is taken to be `popular`, since nine tenths of its Ta-Feng list are new to the customer, " +
        "and its UN@k to be `novelty`. Its SASRec\\* is `sasrec-basket`.",
      "The authors' released code has no frequency module, so `saferec` [follows the text](models/saferec.md#departures).",
    ),
    ...SAFEREC_SETS.map((set) => {
      const cells = results("saferec", set);
      const caption = captionOf(cells, "saferec", "recall@10");
      return blocks(`### SAFERec on ${SET_LABELS[set]}`, caption, paperTable("saferec", cells, SAFEREC_TABLE));
    }),
  );
}

/** The verdict rests on one metric, and the paper's claim on four. */
function leadCount(results: Results): string | false {
  const rows = ["saferec", ...SAFEREC_BASELINES];
  const tables = SAFEREC_SETS.map((set) => results("saferec", set));
  const figures = tables
    .filter((cells) => rows.every((row) => cells.rows.has(row)))
    .flatMap((cells) => ACCURACIES.map((metric) => ({ cells, metric })));
  const ours = figures.filter(({ cells, metric }) => cells.ranked(rows, metric)[0] === "saferec");
  const theirs = figures.filter(({ cells, metric }) => {
    const [own, ...others] = rows.map((row) => published("saferec", cells.set, row, metric)!);
    return own > Math.max(...others);
  });
  return (
    figures.length > 0 &&
    `Of the paper's seven models, SAFERec is highest in ${ours.length} of the ${figures.length} figures of Recall ` +
      `and NDCG (hits) here, and in ${theirs.length} in the paper.`
  );
}

function noveltyNote(results: Results): string {
  const above = SAFEREC_SETS.filter((set) => {
    const cells = results("saferec", set);
    return cells.value("saferec", "novelty@10")! > cells.value("gp-pop", "novelty@10")!;
  });
  return (
    "The claim on new items is judged against the most novel personal baseline, as in the paper. How novel a " +
    "neighbour model is depends on what its search chose. SAFERec's top ten is more novel than that of `gp-pop` on " +
    `${listed(above.map((set) => SET_LABELS[set])) || "no set"}.`
  );
}

function ndcgNote(results: Results): string {
  const ours = results("saferec", "tafeng").rows.get("popular")?.metrics;
  const theirs = (metric: string): number => published("saferec", "tafeng", "popular", metric)!;
  const ratio = (ndcg: number, recall: number): string => (ndcg / recall).toFixed(1);
  return (
    "**The published NDCG stands beside NDCG (hits), which is an inference.** The paper gives no formula, and its " +
    `NDCG@10 of best sellers on Ta-Feng is ${ratio(theirs("ndcg-hits@10"), theirs("recall@10"))} times their Recall@10.` +
    (ours
      ? ` We measure ${ratio(ours["ndcg-hits@10"], ours["recall@10"])} times with [that variant](evaluation.md#metrics), ` +
        `and ${ratio(ours["ndcg@10"], ours["recall@10"])} with the usual one.`
      : "")
  );
}
