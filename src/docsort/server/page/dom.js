// Building elements and wording numbers. Strings only ever become text nodes.

export const $ = (id) => document.getElementById(id);

/** Replaces an element's children. Those that are false, null or undefined are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/** h("p.note", {title: "A property"}, "text", child). Keys with a hyphen, and role, are attributes. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.includes("-") || key === "role") element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, children);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, children);
}

export const button = (label, onclick, look = "plain") =>
  h(`button.${look}`, { type: "button", onclick }, label);

export const link = (label, href, look = "plain") => h(`a.button.${look}`, { href }, label);

/** A user's text, isolated so that a right-to-left name does not reorder the sentence around it. */
export const named = (text) => h("bdi", { title: text }, text);

export const emptyState = (title, text, ...actions) =>
  h("div.empty", {}, h("h2", {}, title), h("p", {}, text), h("div.row", {}, actions));

const drawn = new WeakMap();

/** Redraws only if `data` has changed, so that polling takes away neither focus nor a selection. */
export function redraw(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(element) !== key) fill(element, draw());
  drawn.set(element, key);
}

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounds to 0% or 100%, which would claim too much. */
export function percent(share) {
  if (share > 0.99 && share < 1) return `${Math.floor(share * 1000) / 10}%`;
  return share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
}
