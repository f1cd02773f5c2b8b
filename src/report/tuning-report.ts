import { html } from "hono/html";
import { metricLabel } from "../evaluation/metrics.js";
import { figure } from "../evaluation/verdict.js";
import type { SearchRange } from "../models/model.js";
import { counted } from "../runtime/text.js";
import { tuningVerdict, type Trial, type Tuning } from "../tuning/tuning.js";
import { categoryAxis, chart, dots, guide, heatMap, line, logAxis, numberAxis, type Point } from "./charts.js";
import { trialTable } from "./columns.js";
import { figures, note, page, section, table, terms, type Html } from "./page.js";
import { ACCENT, INK, PALETTE } from "./style.js";

export function tuningReport(tuning: Tuning): Html {
  const { protocol, description, search, space, options } = tuning;
  // A few very poor trials of a search would flatten its plots.
  const floor = search === "tpe" ? 0.8 * Math.min(tuning.best.score, tuning.defaultScore ?? 1) : 0;
  const plotted = { ...tuning, trials: tuning.trials.filter(({ score }) => score >= floor) };
  const omitted = tuning.trials.length - plotted.trials.length;
  const keys = Object.keys(space);
  const { head, rows } = trialTable(tuning);
  return page("Next-basket tuning", tuningVerdict(tuning), html`<b>Protocol ${protocol}.</b> ${description}`, [
    section("Best options", terms(Object.entries(options).map(([key, value]) => [key, String(value)]))),
    section(
      search === "grid" ? "The grid" : "The search",
      note("Each dot is a trial, scored on validation baskets. The best is orange."),
      omitted > 0 && note(`Not plotted: ${counted(omitted, "failed or very poor trial")}.`),
      figures(
        search === "tpe" ? progressChart(plotted) : keys.length === 2 && gridChart(plotted, keys),
        ...keys.map((key) => sweepChart(plotted, key)),
      ),
    ),
    section(
      "Every trial",
      table(head, rows),
      tuning.trials.map(({ number, error }) => error && note(`Trial ${number} failed: ${error}`)),
    ),
  ]);
}

function trialDots({ trials, best }: Tuning, pointOf: (trial: Trial) => Point): ReturnType<typeof dots>[] {
  return [
    dots(ACCENT, trials.map(pointOf), { symbolSize: 7, itemStyle: { color: ACCENT, opacity: 0.55 } }),
    dots(PALETTE[1], [pointOf(best)], { symbolSize: 10, z: 5 }),
  ];
}

function progressChart(tuning: Tuning): Html {
  const { trials, defaultScore, metric } = tuning;
  let highest = -Infinity;
  const record = trials.map(({ number, score }): Point => [number, (highest = Math.max(highest, score))]);
  const defaults = defaultScore === null ? [] : [guide(record.map(([number]) => [number, defaultScore]))];
  return chart({
    title: "Trial by trial",
    caption: `The line is the best so far${defaultScore === null ? "" : "; the dashed one is the defaults"}.`,
    option: {
      xAxis: numberAxis("Trial", { minInterval: 1 }),
      yAxis: numberAxis(metricLabel(metric)),
      series: [
        ...defaults,
        line(INK, record, { step: "end", symbol: "none", lineStyle: { width: 1.5 } }),
        ...trialDots(tuning, ({ number, score }) => [number, score]),
      ],
    },
  });
}

/** The listed values in their order, and any others that were tried, such as a default. */
function labelsOf({ space, trials }: Tuning, key: string): string[] {
  const range: SearchRange = space[key];
  const values = [...new Set([...("values" in range ? range.values : []), ...trials.map(({ values }) => values[key])])];
  return values.sort((a, b) => (typeof a === "number" ? a - Number(b) : 0)).map(String);
}

function sweepChart(tuning: Tuning, key: string): Html {
  const { space, trials, metric, search } = tuning;
  const range = space[key];
  const numbers = trials.map(({ values }) => Number(values[key]));
  const labels = "values" in range ? labelsOf(tuning, key) : undefined;
  const logarithmic = "log" in range && range.log && numbers.every((value) => value > 0);
  const xOf = ({ values }: Trial): number => labels?.indexOf(String(values[key])) ?? Number(values[key]);
  const bestAt = (x: number): Point => [
    x,
    Math.max(...trials.filter((trial) => xOf(trial) === x).map(({ score }) => score)),
  ];
  const ridge =
    search === "grid"
      ? [
          line(
            ACCENT,
            labels!.map((_, x) => bestAt(x)),
            { symbol: "none" },
          ),
        ]
      : [];
  const axisLabel = { color: INK, fontSize: 12, hideOverlap: true };
  return chart({
    title: key,
    option: {
      xAxis: labels ? categoryAxis(key, labels, { axisLabel }) : logarithmic ? logAxis(key, numbers) : numberAxis(key),
      yAxis: numberAxis(metricLabel(metric)),
      series: [...ridge, ...trialDots(tuning, (trial) => [xOf(trial), trial.score])],
    },
  });
}

function gridChart(tuning: Tuning, keys: string[]): Html {
  const { trials, metric } = tuning;
  const [columns, rows] = keys.map((key) => labelsOf(tuning, key));
  const cells = heatMap(
    trials.map(({ values, score }) => [
      columns.indexOf(`${values[keys[0]]}`),
      rows.indexOf(`${values[keys[1]]}`),
      score,
    ]),
    figure,
  );
  return chart({
    title: `${metricLabel(metric)} by ${keys.join(" and ")}`,
    caption: "Darker is better.",
    height: 70 + 36 * Math.max(3, rows.length),
    option: { xAxis: categoryAxis(keys[0], columns), yAxis: categoryAxis(keys[1], rows), ...cells },
  });
}
