// Our side of networks.js, in a process of its own as the peers are: train-network.js train FILE JSON
import { backend } from "../../dist/compute/backend.js";
import { shopOf } from "../../dist/models/fit.js";
import { findModel } from "../../dist/models/registry.js";
import { writeArrays } from "../../dist/workflows/model-file/safetensors.js";
import { readTensors } from "./arrays.js";

const { model, itemCount, options, seed, warmUp, output } = JSON.parse(process.argv[4]);
const { customerStart, basketStart, items } = readTensors(process.argv[3]);

/** The multiply-adds of each kernel that has a dense product. */
const PRODUCTS = {
  matmul: (c, a, transposeA) => c.data.length * (transposeA ? a.rows : a.columns),
  catalogueSoftmax: (_out, _kept, states, table) => states.rows * table.data.length,
  catalogueSoftmaxGradient: (ofStates, ofItems, ...rest) => ofStates.rows * (ofItems.data.length + rest[6].data.length),
};
let flops = 0;
const kernels = backend().trainingKernels ?? backend().kernels;
for (const [name, count] of Object.entries(PRODUCTS)) {
  const kernel = kernels[name];
  kernels[name] = (...given) => ((flops += 2 * count(...given)), kernel(...given));
}

const total = { seconds: 0, flops: 0 };
let [step, began] = [0, undefined];
function onProgress({ done, total: count }) {
  const now = { seconds: performance.now() / 1000, flops };
  if (step++ === warmUp) began = now;
  if (done < count) return;
  if (began) for (const key in total) total[key] += now[key] - began[key];
  [step, began] = [0, undefined];
}

const shop = shopOf({ itemCount, customerStart, basketStart, items });
await writeArrays(output, {}, await findModel(model).fit(shop, options, { seed, onProgress, onEpoch() {} }));
console.log(JSON.stringify(total));
