import type { ModelDefinition } from "../model.js";
import { beacon } from "./beacon.js";
import { bert4rec } from "./bert4rec.js";
import { dnntsp } from "./dnntsp.js";
import { dream } from "./dream.js";
import { fpmc } from "./fpmc.js";
import { gru4rec } from "./gru4rec.js";
import { sasrec } from "./sasrec.js";

export const learnedBaselines: ModelDefinition[] = [fpmc, dream, gru4rec, sasrec, bert4rec, beacon, dnntsp];
