// One group of look-alike documents, with the form that names it.

import { reviewUrl } from "./api.js";
import { nameField } from "./dialogs.js";
import { button, counted, fill, h, named, number } from "./dom.js";
import { existing, spelled } from "./status.js";
import { thumbnail } from "./thumbnails.js";

const AT_FIRST = 14; // Two rows on a laptop, which one glance can check.
const MORE = 28;

// Kept by document, so that they outlive any regrouping.
const unticked = new Set();
const typed = new Map();

/** `file(reviews, type)` is given only documents that are ticked and whose picture has been on screen. */
export function groupCard({ name, reviews }, file) {
  const seen = new Set();
  const ticked = () => reviews.filter(({ id }) => seen.has(id) && !unticked.has(id));
  const input = nameField(name ?? "");
  const note = h("span.muted");
  const submit = h("button.primary");
  const tiles = h("ul.tiles");
  const more = button("", () => extend(MORE), "quiet");

  function refresh() {
    const count = ticked().length;
    fill(submit, `File ${counted(count, "document")}`).disabled = !count;
    fill(note, existing(input.value) === undefined ? "Makes a new type" : "Adds to that type");
  }

  function tile({ id, name: fileName }) {
    const box = h("input", { type: "checkbox", disabled: true });
    box.onchange = () => {
      unticked[box.checked ? "delete" : "add"](id);
      refresh();
    };
    const picture = thumbnail(reviewUrl(id), fileName, () => {
      seen.add(id);
      Object.assign(box, { disabled: false, checked: !unticked.has(id) });
      refresh();
    });
    return h("li.tile", {}, picture, h("label", {}, box, named(fileName)));
  }

  function extend(count) {
    tiles.append(...reviews.slice(tiles.children.length, tiles.children.length + count).map(tile));
    const left = reviews.length - tiles.children.length;
    fill(more, `Show more (${number(left)} left)`).hidden = !left;
  }

  input.value = typed.get(reviews.find(({ id }) => typed.has(id))?.id) ?? input.value;
  input.setAttribute("aria-label", "Name of this type");
  input.placeholder = "Name this type";
  input.oninput = () => {
    for (const { id } of reviews) typed.set(id, input.value);
    refresh();
  };
  const title = `${counted(reviews.length, "document")} alike`;
  const head = h("div.row", {}, h("h2", {}, title), note, input, submit);
  const form = h("form.card.group", { "aria-label": title }, head, tiles, more);
  form.onsubmit = (event) => {
    event.preventDefault();
    // The strays must not bring this name to the group that they join next.
    for (const { id } of reviews) if (unticked.has(id)) typed.delete(id);
    file(ticked(), spelled(input.value));
  };
  extend(AT_FIRST);
  refresh();
  return form;
}
