import { html } from "hono/html";
import type { Example, ExampleItem } from "../evaluation/examples.js";
import { metricLabel } from "../evaluation/metrics.js";
import { counted } from "../runtime/text.js";
import type { Html } from "./page.js";

const LISTED = 12;
const LISTED_OF_HISTORY = 3;
const AGES = ["History: the newest basket", "The one before", "And before that"];

const hitsFirst = (items: ExampleItem[]): ExampleItem[] => items.toSorted((a, b) => Number(b.hit) - Number(a.hit));

const listItem = ({ name, hit, repeat }: ExampleItem): Html =>
  html`<li class="${hit ? "hit" : ""}">${hit && "✓ "}${name} ${!repeat && html`<span class="tag">new</span>`}</li>`;

function basket(title: string, items: ExampleItem[], shown: number, ranked = false): Html {
  const entries = (ranked ? items : hitsFirst(items)).slice(0, shown).map(listItem);
  const more = items.length > shown && html`<li class="more">and ${items.length - shown} more</li>`;
  return html`<h4>${title}</h4>
    ${
      ranked
        ? html`<ol>
            ${entries}${more}
          </ol>`
        : html`<ul>
            ${entries}${more}
          </ul>`
    }`;
}

export function exampleCard(
  { percentile, score, historyLength, recent, predicted, bought }: Example,
  metric: string,
): Html {
  const kind = percentile > 50 ? "good" : percentile === 50 ? "typical" : "poor";
  return html`<article>
    <h3>A ${kind} case</h3>
    <div class="note">
      ${metricLabel(metric)} is ${score.toFixed(2)}, the ${percentile}th percentile, after
      ${counted(historyLength, "basket")}.
    </div>
    <div class="baskets">
      <div>${recent.map((items, age) => basket(AGES[age], items, LISTED_OF_HISTORY))}</div>
      <div>${basket("Predicted", predicted, LISTED, true)}</div>
      <div>${basket("Really bought", bought, LISTED)}</div>
    </div>
  </article>`;
}
