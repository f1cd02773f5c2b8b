import type { ModelDefinition } from "../model.js";
import { itemKnn } from "./item-knn.js";
import { psp } from "./psp.js";
import { tifuKnn } from "./tifu-knn.js";
import { upCf } from "./up-cf.js";

export const neighbourModels: ModelDefinition[] = [itemKnn, upCf, tifuKnn, psp];
