import { api, hasKey, latestOnly, rememberKey } from "./api.js";
import { showBasket } from "./basket.js";
import { $, fill, h, say } from "./dom.js";
import { firstVisitDay, showModel } from "./model.js";
import { showTimeline } from "./timeline.js";
import { counted, dayText, localNow, nameOf } from "./words.js";

const state = {
  customer: undefined,
  orders: [],
  /** The list on show, against which the next one is marked; absent where the two are not comparable. */
  predicted: undefined,
  expanded: false,
  /** The order being put together, by item id. */
  draft: new Map(),
  addedOrder: undefined,
};

function chip(item, sign, action, onclick) {
  const button = h("button", { ariaLabel: `${action}: ${nameOf(item)}`, onclick }, h("bdi", {}, nameOf(item)), sign);
  return h("li", {}, button);
}

const searchCustomers = () => api("GET", ["customers"], { query: { q: $("customer-search").value, limit: 18 } });

const listCustomers = latestOnly(searchCustomers, ({ customers }) => {
  const rows = customers.map(({ customer_id: id, orders }) => {
    const properties = { ariaCurrent: String(id === state.customer), onclick: () => openCustomer(id) };
    return h("li", {}, h("button", properties, h("bdi", {}, id), h("span", {}, counted(orders, "order"))));
  });
  fill($("customers"), rows.length > 0 ? rows : [h("li.empty", {}, "Nobody matches. Press Enter to start a history.")]);
  // On a phone the list is one row that scrolls sideways.
  $("customers").scrollLeft = ($("customers").querySelector("[aria-current=true]")?.offsetLeft ?? 0) - 60;
});

const listItems = latestOnly(
  async () => {
    const q = $("item-search").value.trim();
    return q ? (await api("GET", ["items"], { query: { q, limit: 8 } })).items : undefined;
  },
  (items) => {
    const rows = items?.map((item) => chip(item, " +", "Add", () => setInDraft(item, true))) ?? [];
    fill($("found"), items?.length === 0 ? [h("li.more", {}, "No item matches.")] : rows);
  },
);

const listSoldOut = latestOnly(
  () => api("GET", ["items"], { query: { available: false, limit: 100 } }),
  ({ items }) => {
    fill(
      $("sold-out"),
      items.map((item) => chip(item, " ↺", "Back in stock", () => setAvailable(item, true))),
    );
    $("sold-out-card").hidden = items.length === 0;
  },
);

const refresh = latestOnly(
  () => {
    const query = { at: $("visit").value, only: $("only").querySelector(":checked").value, explain: true };
    return Promise.all([
      api("GET", ["customers", state.customer]).catch((error) =>
        error.status === 404 ? { orders: [] } : Promise.reject(error),
      ),
      api("GET", ["customers", state.customer, "recommendations"], { query }),
    ]);
  },
  ([{ orders }, basket]) => {
    const last = orders.at(-1)?.date;
    $("customer").textContent = state.customer;
    $("customer-facts").textContent = counted(orders.length, "order") + (last ? `, the last on ${dayText(last)}` : "");
    showBasket(basket, state.predicted, {
      onAdd: (item) => setInDraft(item, true),
      onSoldOut: (item) => setAvailable(item, false),
    });
    showTimeline(orders, basket.items, state.expanded);
    Object.assign(state, { orders, predicted: basket.items });
    $("undo").hidden = !state.addedOrder;
  },
);

async function openCustomer(customer) {
  Object.assign(state, { customer, predicted: undefined, addedOrder: undefined });
  state.draft.clear();
  showDraft();
  await Promise.all([refresh(), listCustomers()]);
}

function showDraft() {
  fill(
    $("draft"),
    [...state.draft.values()].map((item) => chip(item, " ×", "Remove", () => setInDraft(item, false))),
  );
  $("place").disabled = state.draft.size === 0;
}

function setInDraft(item, wanted) {
  if (wanted) state.draft.set(item.item_id, item);
  else state.draft.delete(item.item_id);
  showDraft();
  say(`The new order holds ${counted(state.draft.size, "item")}. It is not saved yet.`);
}

async function setAvailable(item, available) {
  await api("PUT", ["items", item.item_id], { body: { available } });
  await Promise.all([refresh(), listSoldOut()]);
  say(`${nameOf(item)} is ${available ? "back in stock" : "marked as sold out"}.`);
}

async function placeOrder() {
  const id = `page-${Date.now()}`;
  const now = localNow();
  const items = [...state.draft.values()].map(({ item_id, quantity }) => ({ item_id, quantity }));
  const body = { customer_id: state.customer, date: ($("visit").value || now.slice(0, 10)) + now.slice(10), items };
  $("place").disabled = true;
  const { outcome } = await api("PUT", ["orders", id], { body }).finally(showDraft);
  if (outcome === "erased") return say("This customer was erased after that day, so the order is not kept.", "error");
  state.addedOrder = id;
  state.draft.clear();
  showDraft();
  $("item-search").value = "";
  await Promise.all([refresh(), listCustomers(), listItems()]);
  $("undo").focus({ preventScroll: true });
  say("The order is saved. The arrows show how the prediction moved.");
}

async function cancelOrder() {
  await api("DELETE", ["orders", state.addedOrder], { query: { customer_id: state.customer } });
  state.addedOrder = undefined;
  $("item-search").focus({ preventScroll: true });
  await Promise.all([refresh(), listCustomers()]);
  say("The order is cancelled.");
}

async function start() {
  const [model, { customers }] = await Promise.all([api("GET", ["model"]), searchCustomers()]);
  showModel(model);
  $("visit").value = firstVisitDay(model);
  $("visit-field").hidden = model.trained_on.last_date === null;
  const [regular] = customers.sort((a, b) => b.orders - a.orders);
  showShop(true);
  await Promise.all([openCustomer(regular?.customer_id ?? "new-customer"), listSoldOut()]);
}

function showShop(signedIn) {
  $("shop").hidden = !signedIn;
  $("sign-in").hidden = signedIn;
  if (!signedIn) $("key").focus();
}

$("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  rememberKey($("key").value.trim());
  await start();
  $("message").replaceChildren();
  $("customer-search").focus();
};
$("find").onsubmit = async (event) => {
  event.preventDefault();
  const typed = $("customer-search").value.trim();
  if (!typed) return;
  // An id in full wins over the longer ids that contain it.
  const exact = await api("GET", ["customers", typed]).catch(() => undefined);
  await openCustomer((exact ?? (await searchCustomers()).customers[0])?.customer_id ?? typed);
  $("customer").focus();
};
$("only").onchange = () => {
  state.predicted = undefined;
  return refresh();
};
$("all-purchases").onclick = () => {
  state.expanded = !state.expanded;
  showTimeline(state.orders, state.predicted ?? [], state.expanded);
};
$("customer-search").oninput = listCustomers;
$("item-search").oninput = listItems;
$("visit").onchange = () => ($("visit").validity.valid ? refresh() : undefined);
$("place").onclick = placeOrder;
$("undo").onclick = cancelOrder;

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  const { status, message } = event.reason;
  if (status === 401) showShop(false);
  say(status === 401 ? "That is not this server’s key." : message, "error");
});

// A link may carry the key in its fragment, which browsers never send to a server.
const linkedKey = new URLSearchParams(location.hash.slice(1)).get("key");
if (linkedKey) {
  rememberKey(linkedKey);
  history.replaceState(null, "", location.pathname);
}
if (hasKey()) start();
else showShop(false);
