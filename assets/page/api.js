const KEY = "basketcast-key";

export function rememberKey(key) {
  sessionStorage.setItem(KEY, key);
}

export function hasKey() {
  return sessionStorage.getItem(KEY) !== null;
}

/** Calls the API by a relative address, so that the page works under any path of a proxy. */
export async function api(method, parts, { query = {}, body } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const response = await fetch(`v1/${parts.map(encodeURIComponent).join("/")}?${new URLSearchParams(given)}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.getItem(KEY)}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return response.json();
  const { error = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status });
}

/** Shows what `load` returns, unless a later call has begun meanwhile. */
export function latestOnly(load, show) {
  let latest = 0;
  return async () => {
    const call = ++latest;
    const result = await load();
    if (call === latest) show(result);
  };
}
