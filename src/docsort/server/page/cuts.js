// Cuts: pages of a batch on a strip, where a press between two adds or removes a cut.

import { coalesced, get, isGone, protect, send } from "./api.js";
import { enlarge } from "./dialogs.js";
import { $, counted, emptyState, fill, h, link, named, redraw } from "./dom.js";
import { complain, mention, notify } from "./notices.js";
import { poll, status, waiting } from "./status.js";
import { thumbnail } from "./thumbnails.js";

const SHOWN = 6;
const list = $("strips");
/** By id. A card keeps the cuts that are being made on it. */
const cards = new Map();

function stripCard({ id, name, pages, starts, doubts }) {
  const url = `/api/cuts/${encodeURIComponent(id)}`;
  const gaps = new Map();
  const chosen = () => [pages[0], ...[...gaps].filter(([, gap]) => gap.ariaPressed === "true").map(([at]) => at)];
  const submit = h("button.primary");

  function mark(gap, isCut) {
    gap.ariaPressed = isCut;
    fill(gap, h("span", {}, isCut ? "Cut" : "Joined"), gap.matches(".doubted") && h("small", {}, "not sure"));
    fill(submit, `File ${counted(chosen().length, "document")}`);
  }

  const items = pages.flatMap((page, index) => {
    const label = `Page ${page}`;
    const picture = thumbnail(`${url}/pages/${page}`, label);
    picture.onclick = () => enlarge({ page: `${url}/pages/${page}`, name: label });
    const tile = h("li.tile", {}, picture, h("span.muted", {}, label));
    if (!index) return tile;
    const gap = h(`button.gap${doubts.includes(page) ? ".doubted" : ""}`, { type: "button" });
    gap.ariaLabel = `Cut before page ${page}`;
    gap.onclick = () => mark(gap, gap.ariaPressed !== "true");
    gaps.set(page, gap);
    return [h("li", {}, gap), tile];
  });
  fill(submit, "File 1 document");
  for (const [page, gap] of gaps) mark(gap, starts.includes(page));

  const range = pages.length > 1 ? `pages ${pages[0]} to ${pages.at(-1)}` : `page ${pages[0]}`;
  const head = h("div.row", {}, h("h2", {}, named(name), `, ${range}`), submit);
  const card = h("form.card", { ariaLabel: `${name}, ${range}` }, head, h("ol.strip", {}, items));
  card.onkeydown = (event) => {
    if (!event.target.matches(".gap")) return;
    const all = [...gaps.values()];
    const next = all[all.indexOf(event.target) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (event.key === "Enter") card.requestSubmit();
    else if (!next) return;
    event.preventDefault();
    if (next && event.shiftKey && event.target.ariaPressed === "true") {
      mark(event.target, false);
      mark(next, true);
    }
    next?.focus();
  };
  card.onsubmit = async (event) => {
    event.preventDefault();
    card.inert = true;
    await protect(send("POST", url, { starts: chosen() })).then(report, (error) =>
      isGone(error) ? notify(error.message) : complain(error),
    );
    await poll();
    await load();
    card.inert = false;
    focusFirst(card.isConnected ? card : list);
  };
  return card;
}

function report(parts) {
  const places = parts.map(({ type }) => (type ? named(type) : "the queue"));
  notify([`Filed ${counted(parts.length, "document")} to `, places.map((place, at) => [at > 0 && ", ", place]), "."]);
}

function focusFirst(within) {
  const target = [".gap.doubted", ".gap", ".primary"].map((kind) => within.querySelector(kind)).find(Boolean);
  if (!$("cuts").hidden) (target ?? $("cuts-empty").querySelector("a"))?.focus();
}

const fetchStrips = coalesced(async () => {
  const strips = await get("/api/cuts", { limit: SHOWN });
  for (const [id, card] of cards) {
    if (strips.some((strip) => strip.id === id)) continue;
    card.remove();
    cards.delete(id);
  }
  for (const strip of strips.filter(({ id }) => !cards.has(id))) {
    cards.set(strip.id, list.appendChild(stripCard(strip)));
  }
  render();
});

const load = () => fetchStrips().catch(mention);

function render() {
  const next = waiting() ? link("Go to the queue", "#/queue", "primary") : link("Add documents", "#/add");
  const text = "docsort asks here when it is not sure where a document starts.";
  redraw($("cuts-empty"), [status.cuts, waiting() > 0], () => !status.cuts && emptyState("No cuts to check", text, next));
}

export const cuts = {
  enter: () => load().then(() => focusFirst(list)),
  update: (changed) => (changed("cuts", "queue") ? load() : render()),
};
