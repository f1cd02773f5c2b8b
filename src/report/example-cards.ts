import { html } from "hono/html";
import type { Example, ExampleItem } from "../evaluation/examples.js";
import { metricLabel } from "../evaluation/metrics.js";
import { counted } from "../runtime/text.js";
import type { Html } from "./page.js";

const LISTED = 12;
const LISTED_PER_OLDER_BASKET = 5;
const AGES = ["Last basket", "The one before", "And before that"];

const hitsFirst = (items: ExampleItem[]): ExampleItem[] => items.toSorted((a, b) => Number(b.hit) - Number(a.hit));

const more = (items: ExampleItem[], shown: number): Html | false =>
  items.length > shown && html` <span class="note">and ${items.length - shown} more</span>`;

const named = ({ name, hit }: ExampleItem): Html => (hit ? html`<span class="hit">✓ ${name}</span>` : html`${name}`);

const listItems = (items: ExampleItem[]): Html[] =>
  items
    .slice(0, LISTED)
    .map((item) => html`<li>${named(item)} ${!item.repeat && html`<span class="tag">new</span>`}</li>`);

function olderBasket(items: ExampleItem[], age: number): Html {
  const shown = hitsFirst(items).slice(0, LISTED_PER_OLDER_BASKET);
  const names = shown.map((item, position) => html`${position > 0 && "; "}${named(item)}`);
  return html`<h4>${AGES[age]}</h4>
    <p>${names}${more(items, shown.length)}</p>`;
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
      <div>${recent.map(olderBasket)}</div>
      <div>
        <h4>Predicted</h4>
        <ol>
          ${listItems(predicted)}
        </ol>
        ${more(predicted, LISTED)}
      </div>
      <div>
        <h4>Really bought</h4>
        <ul>
          ${listItems(hitsFirst(bought))}
        </ul>
        ${more(bought, LISTED)}
      </div>
    </div>
  </article>`;
}
