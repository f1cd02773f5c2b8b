import { defineModel, type ModelDefinition } from "../model.js";
import { Parameters } from "../neural/parameters.js";
import { cleaOf, encoderOf, type Variant } from "./network.js";
import { AUTHORS, denoisingOptions, denoisingSearch, encoderOptions, encoderSearch, stageOptions } from "./options.js";
import { pretrain, trainClea } from "./schedule.js";
import { anchorPredictor, cleaPredictor } from "./scoring.js";

function denoisingModel(name: string, summary: string, variant: Variant): ModelDefinition {
  return defineModel<typeof denoisingOptions>({
    name,
    summary,
    options: variant.joint ? denoisingOptions : { ...denoisingOptions, ...stageOptions },
    search: denoisingSearch,
    presets: { authors: AUTHORS },
    stopsEarly: true,
    fit(shop, options, context) {
      const parameters = new Parameters(context);
      return trainClea(cleaOf(parameters, shop.sales, options, variant), { name, parameters, shop, context }, options);
    },
    load: ({ sales, ranker }, options, weights) =>
      cleaPredictor(cleaOf(new Parameters({ weights }), sales, options, variant), ranker, options),
  });
}

const noDenoise: ModelDefinition = defineModel({
  name: "clea-no-denoise",
  summary: "CLEA without its generator: a GRU over whole baskets.",
  options: encoderOptions,
  search: encoderSearch,
  presets: { authors: { ...AUTHORS, epochs: AUTHORS.pretrainEpochs } },
  stopsEarly: true,
  async fit(shop, options, context) {
    const parameters = new Parameters(context);
    const training = { name: noDenoise.name, parameters, shop, context };
    return (await pretrain(encoderOf(parameters, shop.sales, options), training, options)).weights;
  },
  load: ({ sales }, options, weights) =>
    anchorPredictor(encoderOf(new Parameters({ weights }), sales, options), options.maxBaskets),
});

/** CLEA, from "The World is Binary: Contrastive Learning for Denoising Next Basket Recommendation", and its ablations. */
export const cleaModels: ModelDefinition[] = [
  denoisingModel("clea", "A GRU over only those past purchases that a learned gate finds relevant to each item.", {}),
  denoisingModel("clea-no-anchor", "CLEA without the comparison with the whole history.", { anchorless: true }),
  noDenoise,
  denoisingModel("clea-soft", "CLEA with weights in place of the choice to keep or drop.", { soft: true }),
  denoisingModel("clea-joint", "CLEA trained in one stage, all parts at once.", { joint: true }),
];
