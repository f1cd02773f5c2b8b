// SAFERec and CLEA beside PyTorch. Both sides start from the same weights and take the same number of steps, and our
// predictor then scores the weights of each. Every round has a seed of its own.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { availableBackends, useBackend } from "../../dist/compute/backend.js";
import { differentiate } from "../../dist/compute/index.js";
import { readOrders } from "../../dist/data/read/read-orders.js";
import { denoisingLoss } from "../../dist/models/clea/losses.js";
import { cleaOf } from "../../dist/models/clea/network.js";
import { shopOf } from "../../dist/models/fit.js";
import { holdOutLastBaskets, holdoutAccuracy } from "../../dist/models/holdout.js";
import { nextBaskets } from "../../dist/models/neural/examples.js";
import { Parameters } from "../../dist/models/neural/parameters.js";
import { resolveOptions } from "../../dist/models/options.js";
import { findModel } from "../../dist/models/registry.js";
import { batchLoss } from "../../dist/models/saferec/network.js";
import { saferecScorer } from "../../dist/models/saferec/saferec.js";
import { mean, range } from "../../dist/runtime/arrays.js";
import { Random } from "../../dist/runtime/random.js";
import { writeArrays } from "../../dist/workflows/model-file/safetensors.js";
import { measure } from "../measure.js";
import { readTensors } from "./arrays.js";

const WARM_UP_STEPS = 20;
const CHECKED_BASKETS = 40;
const TOLERANCE = 1e-3;

/** Gives PyTorch what our arena has: large pages, and memory that is reused from step to step. */
const PYTORCH_MEMORY = {
  THP_MEM_ALLOC_ENABLE: "1",
  GLIBC_TUNABLES: "glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=4000000000:glibc.malloc.mmap_max=0",
};

/** Each creates a network's parameters, and returns the loss of a batch. */
const LOSSES = {
  saferec(parameters, { sales }, options) {
    const scorer = saferecScorer(parameters, sales.length, options);
    return ({ histories, targets }) => batchLoss(scorer, histories, targets, options.maxBaskets);
  },
  clea(parameters, { sales }, options) {
    const clea = cleaOf(parameters, sales, options, {});
    return (batch) => denoisingLoss(clea, batch, "encoder", options);
  },
};

const prefixed = (prefix, arrays) => Object.fromEntries(arrays.map(([name, array]) => [`${prefix} ${name}`, array]));

/** The starting weights; and the same moved off their zeros and ones, with one batch's loss and gradients. */
function samples(model, shop, options, seed) {
  const [parameters, random] = [new Parameters({ seed }), new Random(seed, "benchmark")];
  const lossOf = LOSSES[model](parameters, shop, { ...options, dropout: 0 });
  const start = Object.entries(parameters.save());
  const names = start.map(([name]) => name).filter((name) => name !== "temperature");
  const trained = parameters.list((name) => names.includes(name));
  for (const { data } of trained) data.forEach((value, i) => (data[i] = value + 0.02 * random.normal()));
  const { count, history, target } = nextBaskets(shop.histories);
  const examples = random.shuffle(range(count)).slice(0, CHECKED_BASKETS);
  const histories = Array.from(examples, (example) => history(example, options.maxBaskets));
  const batch = { histories, targets: Array.from(examples, target) };
  const noNoise = { uniform: () => 0.5 };
  const expected = differentiate(
    trained,
    noNoise,
    () => lossOf(batch),
    (loss, gradients) => ({
      loss: Float32Array.of(loss),
      ...prefixed(
        "gradient",
        gradients.map(({ data }, index) => [names[index], new Float32Array(data)]),
      ),
    }),
  );
  return {
    shapes: Object.fromEntries(parameters.list().map(({ rows, columns }, index) => [start[index][0], [rows, columns]])),
    train: prefixed("weight", start),
    check: { ...prefixed("weight", Object.entries(parameters.save())), ...expected, examples },
  };
}

function networkCase(title, model, given, otherBackends) {
  async function sides({ orders, folder, threads, python }) {
    const options = resolveOptions(findModel(model), given);
    const holdout = holdOutLastBaskets((await readOrders(orders)).histories, 1, 1, Infinity);
    const shop = shopOf(holdout.training);
    const { itemCount, customerStart, basketStart, items } = shop.histories;
    const backends = [...availableBackends()];
    useBackend(backends.find(({ trainingKernels }) => !trainingKernels).name);

    const [input, output] = [join(folder, "input"), join(folder, "output")];
    async function launch([command, script], mode, seed, variables, bfloat16 = false) {
      const { shapes, [mode]: arrays } = samples(model, shop, options, seed);
      await writeArrays(input, {}, { customerStart, basketStart, items, ...arrays });
      const settings = { model, itemCount, shapes, options, threads, bfloat16, output, seed, warmUp: WARM_UP_STEPS };
      const path = fileURLToPath(new URL(script, import.meta.url));
      const { stdout, peakMb } = await measure(command, [path, mode, input, JSON.stringify(settings)], variables);
      return { ...JSON.parse(stdout), peakMb };
    }
    const [pytorch, ours] = [
      [python, `../peers/${model}.py`],
      [process.execPath, "train-network.js"],
    ];
    const { difference } = await launch(pytorch, "check", 1);
    console.error(`${title}: loss and gradients differ from PyTorch's by ${difference.toExponential(1)} at most.`);
    if (!(difference < TOLERANCE)) throw new Error("The two networks differ, so nothing was timed.");

    function side(name, program, ...how) {
      async function run(round) {
        const turn = await launch(program, "train", round + 1, ...how);
        const predictor = findModel(model).load(shop, options, readTensors(output));
        return { ...turn, recall: mean(holdoutAccuracy(holdout, predictor, shop).recall) };
      }
      return { name, ours: program === ours, run };
    }
    const timed = backends.filter(({ name }, index) => index === 0 || otherBackends.includes(name));
    return [
      side("PyTorch float32", pytorch, PYTORCH_MEMORY),
      side("PyTorch bfloat16", pytorch, PYTORCH_MEMORY, true),
      ...timed.map(({ name }) => side(name, ours, { BASKETCAST_BACKEND: name, BASKETCAST_THREADS: threads })),
    ];
  }
  return { title, target: 3, sides };
}

const FALLBACKS = ["native-avx512", "native-avx2", "wasm"];

export const saferec = networkCase("SAFERec, one epoch", "saferec", { epochs: 1 }, FALLBACKS);

export const saferecPublished = networkCase(
  "SAFERec at the published Ta-Feng settings, one epoch",
  "saferec",
  { epochs: 1, layers: 4, heads: 2, maxBaskets: 256, maxFrequency: 47 },
  ["native-avx512"],
);

export const clea = networkCase(
  "CLEA, an epoch each of pretraining, generator and encoder",
  "clea",
  { epochs: 3, pretrainEpochs: 1 },
  FALLBACKS,
);
