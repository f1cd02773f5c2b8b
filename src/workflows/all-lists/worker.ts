import { parentPort, workerData } from "node:worker_threads";
import { setThreads } from "../../compute/backend.js";
import { customerShards } from "../recommend.js";
import { TrainedModel } from "../trained-model.js";
import { LOOK_AHEAD, shardText, TAKEN, WRITTEN, type Assignment } from "./shards.js";

const assignment: Assignment = workerData;
const { contents, options, counters } = assignment;
setThreads(1);
const { count, basketsOf } = customerShards(new TrainedModel(contents), options);

for (let shard; (shard = Atomics.add(counters, TAKEN, 1)) < count;) {
  for (let written; shard > (written = Atomics.load(counters, WRITTEN)) + LOOK_AHEAD;)
    Atomics.wait(counters, WRITTEN, written);
  parentPort!.postMessage([shard, shardText(basketsOf(shard), assignment)]);
}
