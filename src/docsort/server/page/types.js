// Types: the list, and the places to drop files for teaching and trying.

import { coalesced, exampleUrl, get } from "./api.js";
import { $, h, named, number, redraw } from "./dom.js";
import { dropZone, pickFiles } from "./drops.js";
import { showType, turnPage } from "./examples.js";
import { complain, mention } from "./notices.js";
import { types } from "./status.js";
import { teach, teachNew, tryOut, typeLink } from "./teaching.js";

let wanted;
let advice = [];

const current = () => (types.has(wanted) ? wanted : types.keys().next().value);
const doubtsOn = (name) =>
  advice.filter(({ concern, type, other }) => type === name || (concern === "same" && other === name));

const loadAdvice = coalesced(async () => {
  const expand = async (item) => ({
    ...item,
    example: item.example && (await get(exampleUrl(item.example))),
  });
  // An example may be forgotten between the two requests.
  const results = await Promise.allSettled((await get("/api/advice")).map(expand));
  advice = results.flatMap(({ value }) => value ?? []);
  render();
});

function item({ type, examples }) {
  const flag = doubtsOn(type).length > 0 && h("span.dot", { role: "img", ariaLabel: "Has doubts" });
  const anchor = h("a", { href: typeLink(type) }, named(type), flag, h("span.muted", {}, number(examples)));
  return dropZone(h("li", {}, anchor), (files) => teach(type, files));
}

function render() {
  const type = current();
  redraw($("type-list"), [[...types.values()], advice], () => [...types.values()].map(item));
  for (const anchor of $("type-list").querySelectorAll("a")) {
    anchor.setAttribute("aria-current", anchor.getAttribute("href") === typeLink(type));
  }
  $("type").hidden = type === undefined;
  $("types-empty").hidden = type !== undefined;
  if (type !== undefined) showType(type, doubtsOn(type)).catch(mention);
}

function refresh() {
  render();
  loadAdvice().catch(mention);
}

dropZone($("type"), (files) => teach(current(), files));
dropZone($("new-type"), teachNew).onclick = () => pickFiles(teachNew);
dropZone($("try"), tryOut).onclick = () => pickFiles(tryOut);
$("earlier").onclick = () => turnPage(-1).catch(complain);
$("later").onclick = () => turnPage(1).catch(complain);

export const typesView = {
  enter: refresh,
  show(type) {
    wanted = type;
    render();
  },
  update: (changed) => changed("model") && refresh(),
};
