export const $ = (id) => document.getElementById(id);

/** An element such as `h("span.quiet", { title }, text)`. Strings become text nodes, never markup. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Replaces a list's rows. If the keyboard was in one, it stays on the button in the same place. */
export function fill(list, rows) {
  const place = [...list.querySelectorAll("button")].indexOf(document.activeElement);
  list.replaceChildren(...rows);
  const buttons = list.querySelectorAll("button");
  if (place >= 0) (buttons[Math.min(place, buttons.length - 1)] ?? $("item-search")).focus();
}

/** Says what happened, also to screen readers. */
export function say(text, kind = "") {
  $("message").replaceChildren(h("span", { className: kind }, text));
}
