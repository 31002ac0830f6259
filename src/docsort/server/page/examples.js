// One type: what docsort doubts about it, and its examples.

import { exampleUrl, get } from "./api.js";
import { $, button, counted, fill, h, named, number, redraw } from "./dom.js";
import { pickFiles } from "./drops.js";
import { types } from "./status.js";
import * as teaching from "./teaching.js";
import { thumbnail } from "./thumbnails.js";

const PER_PAGE = 20;
let shown = { type: null, offset: 0, doubts: [] };

const addExamples = (type) => pickFiles((files) => teaching.teach(type, files));

function heading({ type, examples, rules }, canMerge) {
  const facts = counted(examples, "example") + (rules ? ", and rules" : "");
  const changes = [
    button("Rename", () => teaching.rename(type)),
    canMerge && button("Merge", () => teaching.merge(type)),
    button("Forget", () => teaching.forgetType(type)),
  ];
  return [
    h(
      "div.title",
      {},
      h("h2", {}, named(type)),
      h("p.muted", {}, `${facts}. Drop files here to teach more.`),
    ),
    h(
      "div.row",
      {},
      button("Add examples", () => addExamples(type)),
      examples > 0 && changes,
    ),
  ];
}

function remedy({ concern, type, other, example }) {
  if (concern === "more") return button("Add examples", () => addExamples(type));
  if (concern === "same") return button("Merge them", () => teaching.merge(type, other));
  if (other === null) return button("Forget it", () => teaching.forgetExample(example));
  return button(["Move to ", named(other)], () => teaching.moveTo(example, other));
}

function doubt(advice) {
  const { example, reason } = advice;
  const picture = example && thumbnail(exampleUrl(example.id), example.name);
  return h("li.doubt", {}, picture, h("p", {}, reason), remedy(advice));
}

function tile(example, isDoubtful) {
  const action = (label, act) =>
    Object.assign(
      button(label, () => act(example), "quiet"),
      { ariaLabel: `${label} ${example.name}` },
    );
  return h(
    "li.tile",
    {},
    thumbnail(exampleUrl(example.id), example.name),
    isDoubtful && h("span.flag", {}, "Doubtful"),
    named(example.name),
    h("div.actions", {}, action("Move", teaching.moveExample), action("Forget", teaching.forgetExample)),
  );
}

export async function showType(type, doubts, offset = type === shown.type ? shown.offset : 0) {
  const entry = types.get(type);
  if (offset >= entry.examples) offset = 0;
  if (type !== shown.type) redraw($("examples"), null, () => []);
  const mine = (shown = { type, offset, doubts });
  redraw($("type-head"), [entry, types.size > 1], () => heading(entry, types.size > 1));
  redraw($("doubts"), doubts, () => doubts.map(doubt));
  const examples = entry.examples ? await get("/api/examples", { type, offset, limit: PER_PAGE }) : [];
  if (mine !== shown) return;
  const flags = examples.map(({ id }) => doubts.some(({ example }) => example?.id === id));
  redraw($("examples"), [examples, flags], () =>
    examples.map((example, index) => tile(example, flags[index])),
  );
  const last = offset + examples.length;
  $("pager").hidden = entry.examples <= PER_PAGE;
  $("earlier").disabled = offset === 0;
  $("later").disabled = last >= entry.examples;
  fill($("range"), `${number(offset + 1)} to ${number(last)} of ${number(entry.examples)}`);
}

export const turnPage = (by) => showType(shown.type, shown.doubts, shown.offset + by * PER_PAGE);
