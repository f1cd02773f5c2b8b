// Runs models at their defaults under the `last` protocol, one after another and each in a fresh process, and prints
// a JSON line for each with its accuracy, time and peak memory.
// Usage: node bench/models.js ORDERS [MODEL]...
import { execFileSync } from "node:child_process";
import { evaluate, models, readOrders } from "../dist/index.js";

const [file, ...chosen] = process.argv.slice(2);
const names = chosen.length > 0 ? chosen : models().map(({ name }) => name);

if (names.length === 1) {
  const { results } = await evaluate(await readOrders(file), { models: names, protocol: "last", k: [10] });
  const { model, metrics, fitSeconds, scoreSeconds, epochs } = results.find((result) => result.model === names[0]);
  const peakMB = Math.round(process.resourceUsage().maxRSS / 1024);
  const [recall, ndcg] = [metrics["recall@10"], metrics["ndcg@10"]];
  console.log(JSON.stringify({ model, recall, ndcg, epochs: epochs.length, fitSeconds, scoreSeconds, peakMB }));
} else {
  for (const name of names) execFileSync(process.execPath, [process.argv[1], file, name], { stdio: "inherit" });
}
