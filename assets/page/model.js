import { $, h } from "./dom.js";
import { ageText, counted, localNow, percent } from "./words.js";

const DAY_MS = 86_400_000;
const STALE_DAYS = 60;

export function showModel({ name, trained_at, trained_on, accuracy, summary }) {
  const fact = (term, value, note) => h("div", {}, h("dt", {}, term), h("dd", {}, h("strong", {}, value), ` ${note}`));
  const facts = [
    fact("Model", name, `trained ${ageText(trained_at)}`),
    fact("Learned from", counted(trained_on.orders, "order"), `of ${counted(trained_on.customers, "customer")}`),
    accuracy &&
      fact(
        "Share of the next order in its top 10",
        percent(accuracy.recall, 1),
        `against ${percent(accuracy.counting_recall, 1)} for “most often bought”`,
      ),
  ];
  $("model").replaceChildren(...facts.filter(Boolean));
  $("accuracy").textContent = summary;
}

/** Today, unless the orders ended long ago or lie ahead: then the day after the last. */
export function firstVisitDay({ trained_on: { last_date } }) {
  const last = Date.parse(last_date);
  const isOff = Date.now() - last > STALE_DAYS * DAY_MS || last > Date.now() + DAY_MS;
  return (isOff ? new Date(last + DAY_MS).toISOString() : localNow()).slice(0, 10);
}
