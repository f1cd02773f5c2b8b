import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { column, differentiate, logProbabilities, mean } from "../../compute/index.js";
import { Random } from "../../runtime/random.js";
import { checkGradients, expectClose } from "../../testing/gradients.js";
import { toHistory } from "../../testing/histories.js";
import { SMALL_CATALOGUE, smallHistory } from "../../testing/small-shops.js";
import { Parameters } from "../neural/parameters.js";
import { resolveOptions } from "../options.js";
import { cleaModels } from "./clea.js";
import { anchorLoss, denoisingLoss } from "./losses.js";
import { cleaOf, splitBy } from "./network.js";
import { contextsOf, examplesOf } from "./views.js";

const DIM = 4;
const sales = Int32Array.from({ length: SMALL_CATALOGUE }, (_, item) => item);

function build(given = {}, variant = {}, parameters = new Parameters({ seed: 1 })) {
  const options = resolveOptions(cleaModels[0], { dim: DIM, embeddingDeviation: 1, contrastShare: 1, ...given });
  return { parameters, options, clea: cleaOf(parameters, sales, options, variant) };
}

const examplesFor = (baskets, candidates) =>
  examplesOf(contextsOf([toHistory(baskets)]), new Int32Array(candidates.length), Int32Array.from(candidates));

/** The items in each basket of a view. */
const basketsOf = ({ baskets: { start, members } }, { contexts }) =>
  Array.from(start.subarray(1), (end, basket) =>
    Array.from(members.subarray(start[basket], end), (row) => contexts.items.members[row]),
  );

const gatesFor = ({ contexts, candidates }, gateOf) =>
  column([...candidates].flatMap(() => Array.from(contexts.items.members, (item) => gateOf[item])));

describe("the two views", () => {
  it("weigh kept items by y and dropped ones by 1 − y, and skip emptied baskets", () => {
    const examples = examplesFor([[0, 1], [2], [0, 3]], [5]);
    const gates = gatesFor(examples, [0.75, 0.25, 0.125, 0.5]);
    const [kept, dropped] = ["kept", "dropped"].map((side) => splitBy(gates, side, examples));
    expect(basketsOf(kept, examples)).toEqual([[0], [0, 3]]);
    expect([...kept.weights.data]).toEqual([0.75, 0.75, 0.5]);
    expect(basketsOf(dropped, examples)).toEqual([[1], [2]]);
    expect([...dropped.weights.data]).toEqual([0.75, 0.875]);
    expect([...splitBy(gates, "dropped", examples, true).weights.data]).toEqual([0.25, 0.75, 0.875, 0.25, 0.5]);
  });

  it("hold each purchase exactly once between them", () => {
    const gateOf = fc.array(fc.constantFrom(0, 0.3, 0.5, 1), {
      minLength: SMALL_CATALOGUE,
      maxLength: SMALL_CATALOGUE,
    });
    fc.assert(
      fc.property(smallHistory, gateOf, (baskets, gates) => {
        const examples = examplesFor(baskets, [0]);
        const views = ["kept", "dropped"].map((side) => splitBy(gatesFor(examples, gates), side, examples));
        expect(views.flatMap((view) => basketsOf(view, examples).flat()).sort()).toEqual(baskets.flat().sort());
      }),
    );
  });

  it.each(["tied", "linear", "mlp"])("give P⁺ = P⁰ where every gate is 1, with the %s head", (head) => {
    const { clea } = build({ head });
    fc.assert(
      fc.property(smallHistory, (baskets) => {
        const examples = examplesFor(baskets, [0, 2, 5]);
        const view = splitBy(gatesFor(examples, Array(SMALL_CATALOGUE).fill(1)), "kept", examples);
        const { candidates } = examples;
        const anchor = clea.encoder.anchor([toHistory(baskets)]);
        const expected = logProbabilities(anchor, { start: Int32Array.of(0, 3), members: candidates });
        expectClose(logProbabilities(clea.logits(examples, view), candidates).data, expected.data, 1e-5);
      }),
    );
  });
});

describe("the generator", () => {
  it("equals the unsplit network on [Eⱼ ; E_c]", () => {
    const { clea, parameters } = build();
    clea.generator.temperature.data[0] = 0.3;
    const saved = parameters.save();
    const stacked = (part) => ["item", "candidate"].flatMap((of) => [...saved[`generator.${of}.${part}.weight`]]);
    const dot = (z, weightAt) => z.reduce((sum, value, i) => sum + value * weightAt(i), 0);
    const gate = (j, c) => {
      const z = [j, c].flatMap((item) => [...clea.encoder.embeddings.row(item)]);
      const hidden = Array.from(saved["generator.candidate.hidden.bias"], (bias, unit) => {
        const sum = bias + dot(z, (i) => stacked("hidden")[i * DIM + unit]);
        return Math.max(sum, 0.01 * sum);
      });
      const direct = saved["generator.candidate.margin.bias"][0] + dot(z, (i) => stacked("margin")[i]);
      return 1 / (1 + Math.exp(-(direct + dot(hidden, (i) => saved["generator.pair.margin.weight"][i])) / 0.3));
    };
    const expected = [1, 4].flatMap((c) => [3, 1, 0].map((j) => gate(j, c)));
    expectClose(
      clea.generator.gates(
        examplesFor(
          [
            [0, 1],
            [1, 3],
          ],
          [1, 4],
        ),
      ).data,
      expected,
      1e-5,
    );
  });

  it("keeps an item with probability σ(Δ) in training, by one draw per item", () => {
    const { clea, parameters } = build();
    for (const { data } of parameters.list((name) => name.startsWith("generator"))) data.fill(0);
    parameters.list((name) => name === "generator.candidate.margin.bias")[0].data[0] = Math.log(3);
    const histories = [toHistory([[0]]), toHistory([[0]])];
    const examples = examplesOf(contextsOf(histories), Int32Array.of(0, 1), Int32Array.of(1, 2));
    const random = new Random(1, "noise");
    let kept = 0;
    const draw = () => {
      const gates = clea.generator.gates(examples);
      expect(gates.data[0]).toBe(gates.data[1]);
      kept += Number(gates.data[0] >= 0.5);
      return mean(gates);
    };
    for (let step = 0; step < 1000; step++) differentiate([], random, draw, () => undefined);
    expect(kept / 1000).toBeCloseTo(0.75, 1);
  });
});

describe("the losses", () => {
  const batch = {
    histories: [
      toHistory([[0, 1], [2], [0, 3, 4]]),
      toHistory([[5]]),
      toHistory([
        [1, 2],
        [1, 5],
      ]),
    ],
    targets: [Int32Array.of(0, 5), Int32Array.of(2), Int32Array.of(1, 3, 4)],
  };

  it.each([
    ["the code's", {}, {}, "encoder"],
    ["the generator's", { head: "mlp", contrastShare: 0.5 }, {}, "generator"],
    ["the paper's", { loss: "paper" }, {}, "encoder"],
    ["the soft", {}, { soft: true }, "encoder"],
    ["the anchorless", {}, { anchorless: true }, "encoder"],
  ])("have the right gradient: %s", (_, given, variant, phase) => {
    checkGradients((parameters) => {
      const { clea, options } = build(given, variant, parameters);
      return () => denoisingLoss(clea, batch, phase, options);
    }, 5);
  });

  it("follow their formulas where nothing is kept, so that P⁻ = P⁰ and the hinge is 0.1 + 0.1", () => {
    const lossOf = (phase, given = {}, variant = {}) => {
      const { clea, parameters, options } = build(given, variant);
      parameters.list((name) => name === "generator.candidate.margin.bias")[0].data[0] = -100;
      return denoisingLoss(clea, { histories: [toHistory([[0, 1], [2]])], targets: [Int32Array.of(3)] }, phase, options)
        .data[0];
    };
    const { encoder } = build().clea;
    const chance = (baskets) =>
      Math.exp(-anchorLoss(encoder, { histories: [toHistory(baskets)], targets: [Int32Array.of(3)] }).data[0]);
    const [kept, anchor] = [chance([[]]), chance([[0, 1], [2]])];
    const contrast = Math.log1p(Math.exp(anchor - kept)) + Math.log(2);
    expect(lossOf("encoder", { loss: "paper" })).toBeCloseTo(contrast, 4);
    expect(lossOf("generator")).toBeCloseTo(0.2 + contrast - Math.log(kept), 4);
    expect(lossOf("encoder")).toBeCloseTo(0.2 + contrast - Math.log(kept * anchor), 4);
    expect(lossOf("encoder", {}, { anchorless: true })).toBeCloseTo(0.2 - Math.log(kept * (1 - anchor)), 4);
  });
});
