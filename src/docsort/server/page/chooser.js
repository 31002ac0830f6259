// The list of choices, and the field that finds or creates a type.

import { exampleUrl } from "./api.js";
import { enlarge } from "./dialogs.js";
import { $, counted, fill, h, named, percent } from "./dom.js";
import { existing, folded, types } from "./status.js";

const MATCHES = 5;
const input = $("find");
const list = $("choices");
let card = null;
let offered = [];
let preselected = -1;
// What is on screen, and so all that can be sent.
let rows = [];
let highlight = -1;
let moved = false;
let naming = false;

export const isTyping = () => naming || input.value !== "";
export const hasBegun = () => moved || isTyping();
export const highlighted = () => rows[highlight]?.type;
export const numbered = (digit) => rows[digit - 1]?.type;
export const focus = () => input.focus({ preventScroll: true });

/** The same for two details if every key would give the same answer. */
export const meaning = (detail) => JSON.stringify([isNew(detail), detail?.choices.map(({ type }) => type)]);

/** The nearest type of a stranger is most likely wrong, so Enter must not choose it. */
export const isNew = (detail) =>
  detail?.kind === "unknown" || (detail?.kind === "review" && detail.result?.status === "unknown");

export function show(next) {
  card = next;
  offered = card?.detail.choices ?? [];
  preselected = isNew(card?.detail) || !offered.length ? -1 : 0;
  input.placeholder = preselected < 0 ? "Name its type" : "Type to find or create a type";
  draw();
}

export function reset() {
  input.value = "";
  naming = false;
  draw();
}

/** From here on digits are text, even in an empty field. */
export function startName() {
  naming = true;
  focus();
  draw();
}

function matches(text) {
  const [wanted, exact] = [folded(text), existing(text)];
  const rank = (type) => (type === exact ? 0 : folded(type).startsWith(wanted) ? 1 : 2);
  const found = [...new Set([...offered.map(({ type }) => type), ...types.keys()])]
    .filter((type) => folded(type).includes(wanted))
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MATCHES)
    .map((type) => offered.find((choice) => choice.type === type) ?? { type });
  return wanted && exact === undefined ? [...found, { type: text.trim(), create: true }] : found;
}

function draw() {
  rows = !card ? [] : isTyping() ? matches(input.value) : offered;
  moved = false;
  list.classList.toggle("typing", isTyping());
  fill(
    $("choices-title"),
    rows.length > 0 && !isTyping() && (preselected < 0 ? "Or a known type" : "Best matches"),
  );
  fill(list, rows.map(row));
  input.setAttribute("aria-expanded", rows.length > 0);
  select(isTyping() ? (input.value.trim() ? 0 : -1) : preselected);
}

function row({ type, belief, example, create }, index) {
  const image = card.thumbnails.get(example);
  const title = "Compare with this example";
  const sample = image ? h("span.sample", { title }, image) : h("span.sample.none", {}, create && "+");
  const examples = types.has(type) && counted(types.get(type).examples, "example");
  const share = belief != null && (belief < 0.01 ? "under 1%" : percent(Math.min(belief, 0.99)));
  const note = create ? "Create this type" : [share, examples].filter(Boolean).join(" · ");
  return h(
    "li",
    { id: `choice-${index}`, role: "option" },
    sample,
    h("span.label", {}, named(type), h("small", {}, note)),
    h("kbd.enter", { "aria-hidden": true }, "Enter"),
    !isTyping() && h("kbd", {}, index + 1),
  );
}

function select(index) {
  highlight = index;
  [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === index));
  input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  list.children[index]?.scrollIntoView({ block: "nearest" });
}

export function move(by) {
  if (!rows.length) return;
  moved = true;
  select((Math.max(highlight, by < 0 ? 0 : -1) + by + rows.length) % rows.length);
}

export function compare(index = Math.max(highlight, 0)) {
  const { type, example } = rows[index] ?? {};
  if (example == null) return;
  enlarge(
    { url: card.url, name: card.name },
    { url: exampleUrl(example), name: type, label: "An example of " },
  );
}

export function onChoose(choose) {
  list.onclick = (event) => {
    const index = [...list.children].indexOf(event.target.closest("li"));
    // The second half of a double click would answer the next document.
    if (index < 0 || event.detail > 1) return;
    if (event.target.closest(".sample:not(.none)")) compare(index);
    else choose(rows[index].type);
  };
}

input.oninput = draw;
input.onclick = () => isTyping() || startName();
