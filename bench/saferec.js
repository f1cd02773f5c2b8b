// Checks that our SAFERec and the one in saferec.py compute the same, then times the training of both, in turns.
// It needs `npm run build`, and the packages of environment.yml in the interpreter that PYTHON names.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { program } from "commander";
import { backendName } from "../dist/compute/backend.js";
import { usableCores } from "../dist/compute/cores.js";
import { catalogueScores, differentiate } from "../dist/compute/index.js";
import { readOrders } from "../dist/data/read/read-orders.js";
import { nextBaskets } from "../dist/models/neural/examples.js";
import { Parameters } from "../dist/models/neural/parameters.js";
import { resolveOptions } from "../dist/models/options.js";
import { batchLoss } from "../dist/models/saferec/network.js";
import { saferec, saferecScorer } from "../dist/models/saferec/saferec.js";
import { windowsOf } from "../dist/models/saferec/windows.js";
import { median, range } from "../dist/runtime/arrays.js";
import { Random } from "../dist/runtime/random.js";
import { writeArrays } from "../dist/workflows/model-file/safetensors.js";

const WARM_UP_STEPS = 10;
const TOLERANCE = 1e-3;

/** Gives PyTorch what our arena has: large pages, and memory that is reused from step to step. */
const PYTORCH_MEMORY = {
  THP_MEM_ALLOC_ENABLE: "1",
  GLIBC_TUNABLES: "glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=4000000000:glibc.malloc.mmap_max=0",
};

program
  .argument("<orders>", "an order file")
  .option("--set <key=value...>", "options of saferec", [])
  .option("--backends <name...>", "ours to time", [backendName()])
  .option("--threads <n>", "for both sides", Number, usableCores())
  .option("--rounds <n>", "turns that each side takes", Number, 3)
  .option("--steps <n>", "timed steps in a turn", Number, 150)
  .parse();
const { set, backends, threads, rounds, steps } = program.opts();
const options = resolveOptions(saferec, Object.fromEntries(set.map((pair) => pair.split("="))));
const { histories } = await readOrders(program.args[0]);
const { itemCount, customerStart, basketStart, items: purchases } = histories;
const examples = nextBaskets(histories);
if (examples.count < (WARM_UP_STEPS + steps) * options.batchSize) {
  program.error(`${examples.count} examples are too few for ${WARM_UP_STEPS} + ${steps} steps. Lower --steps.`);
}

/** Starting weights, moved off their zeros and ones, with our scores and gradients for one batch without dropout. */
function sample() {
  const [parameters, random] = [new Parameters({ seed: 1 }), new Random(1, "benchmark")];
  const scorer = saferecScorer(parameters, itemCount, { ...options, dropout: 0 });
  const tensors = parameters.list();
  for (const { data } of tensors) data.forEach((value, i) => (data[i] = value + 0.02 * random.normal()));
  const batch = random.shuffle(range(examples.count)).slice(0, options.batchSize);
  const before = Array.from(batch, (example) => examples.history(example, options.maxBaskets));
  const scores = new Float32Array(catalogueScores(scorer()(windowsOf(before, options.maxBaskets))).data);
  const names = Object.keys(parameters.save());
  const loss = () => batchLoss(scorer, before, Array.from(batch, examples.target), options.maxBaskets);
  const gradients = differentiate(tensors, random, loss, (_, all) =>
    Object.fromEntries(all.map(({ data }, index) => [`gradient ${names[index]}`, new Float32Array(data)])),
  );
  return {
    shapes: Object.fromEntries(tensors.map(({ rows, columns }, index) => [names[index], [rows, columns]])),
    arrays: { ...parameters.save(), ...gradients, scores, examples: batch },
  };
}

const folder = mkdtempSync(join(tmpdir(), "basketcast-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [checkFile, timeFile] = ["check", "time"].map((name) => join(folder, `${name}.safetensors`));
const { shapes, arrays } = sample();
const weights = Object.fromEntries(Object.keys(shapes).map((name) => [name, arrays[name]]));
await writeArrays(checkFile, {}, { customerStart, basketStart, purchases, ...arrays });
await writeArrays(timeFile, {}, { customerStart, basketStart, purchases, ...weights });

function run(command, script, given, variables) {
  const settings = JSON.stringify({ itemCount, shapes, options, threads, steps, warmUp: WARM_UP_STEPS });
  const path = fileURLToPath(new URL(script, import.meta.url));
  return JSON.parse(execFileSync(command, [path, ...given, settings], { env: { ...process.env, ...variables } }));
}
const pytorch = (...given) => run(process.env.PYTHON ?? "python3", "saferec.py", given, PYTORCH_MEMORY);
const ours = (name) =>
  run(process.execPath, "saferec-steps.js", [timeFile], { BASKETCAST_BACKEND: name, BASKETCAST_THREADS: threads });

const { scores, gradients } = pytorch("check", checkFile);
console.log(`Largest relative difference: scores ${scores.toExponential(1)}, gradients ${gradients.toExponential(1)}`);
if (!(scores < TOLERANCE && gradients < TOLERANCE)) program.error("The two models differ, so nothing was timed.");

const turns = Array.from({ length: rounds }, () => [pytorch("time", timeFile), ...backends.map(ours)]);
const spread = (values, digits) => {
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)].map((x) =>
    x.toFixed(digits),
  );
  return `${middle} (${least} to ${most})`;
};
const rows = ["PyTorch", ...backends].map((name, side) => {
  const rates = turns.map((turn) => (steps * options.batchSize) / turn[side].seconds);
  const ratios = turns.map((turn) => turn[0].seconds / turn[side].seconds);
  const peak = Math.round(Math.max(...turns.map((turn) => turn[side].megabytes)));
  return [name, { "examples a second": spread(rates, 0), "times PyTorch": spread(ratios, 2), "peak MB": peak }];
});
console.log(`Median (least to most) of ${rounds} rounds of ${steps} steps, on ${threads} threads:`);
console.table(Object.fromEntries(rows));
