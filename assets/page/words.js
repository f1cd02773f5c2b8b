export const nameOf = (item) => item.item_name ?? item.item_id;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share, digits = share < 0.095 ? 1 : 0) => `${(100 * share).toFixed(digits)}%`;

/** The day as the shop wrote it, whatever the browser's time zone. */
export function dayText(date, parts = { day: "numeric", month: "short", year: "numeric" }) {
  return new Date(date.slice(0, 10)).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
}

export function ageText(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${counted(minutes, "minute")} ago`;
  return `${minutes < 2880 ? counted(Math.floor(minutes / 60), "hour") : counted(Math.floor(minutes / 1440), "day")} ago`;
}

/** The browser's date and time, as ISO 8601 without a zone. */
export function localNow() {
  return new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
