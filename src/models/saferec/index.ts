import type { ModelDefinition } from "../model.js";
import { saferec } from "./saferec.js";
import { sasrecBasket } from "./sasrec-basket.js";

export const saferecModels: ModelDefinition[] = [sasrecBasket, saferec];
