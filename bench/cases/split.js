import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { evaluate, readOrders } from "../../dist/index.js";
import { exportSplit } from "../../dist/workflows/evaluation/export-split.js";
import { readLists } from "../../dist/workflows/evaluation/lists-file.js";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export const peer = (file) => fileURLToPath(new URL(`../peers/${file}`, import.meta.url));

/** Holds out everyone's last basket. A side reads `training` and writes `lists`; `recall` gives their Recall@10. */
export async function lastBasketSplit(file, folder) {
  const orders = await readOrders(file);
  const lists = join(folder, "lists.csv");
  await exportSplit(orders, join(folder, "split"), { protocol: "last" });
  async function recall() {
    const { results } = await evaluate(orders, { protocol: "last", k: [10], lists: [await readLists(lists)] });
    return results[0].metrics["recall@10"];
  }
  return { training: join(folder, "split", "train.csv"), lists, recall };
}
