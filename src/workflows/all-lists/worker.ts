import { setThreads } from "../../compute/backend.js";
import { helpWith } from "../../runtime/threads.js";
import { TrainedModel } from "../trained-model.js";
import { textShards, type ListsData } from "./shards.js";

setThreads(1);
await helpWith(({ contents, options, layout }: Required<ListsData>) =>
  textShards(new TrainedModel(contents), options, layout),
);
