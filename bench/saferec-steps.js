// Times our training steps in a process of their own, as saferec.py does PyTorch's: saferec-steps.js FILE JSON
import { open } from "node:fs/promises";
import { shopOf } from "../dist/models/fit.js";
import { saferec } from "../dist/models/saferec/saferec.js";
import { readArrays, readHeader } from "../dist/workflows/model-file/safetensors.js";

const { itemCount, options, warmUp, steps } = JSON.parse(process.argv[3]);
const file = await open(process.argv[2]);
const arrays = Object.fromEntries(await readArrays(file, await readHeader(file)));
await file.close();

let began;
function onProgress({ done }) {
  const step = done / options.batchSize;
  if (step === warmUp) began = performance.now();
  if (step < warmUp + steps) return;
  const seconds = (performance.now() - began) / 1000;
  console.log(JSON.stringify({ seconds, megabytes: process.resourceUsage().maxRSS / 1024 }));
  process.exit();
}

const { customerStart, basketStart, purchases: items } = arrays;
await saferec.fit(shopOf({ itemCount, customerStart, basketStart, items }), options, { seed: 1, onProgress });
