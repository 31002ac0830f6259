// New types: the unknown documents, in groups to be named.

import { History, isUndoKey } from "./answers.js";
import { coalesced, get, isGone, reviewUrl } from "./api.js";
import { $, counted, emptyState, fill, h, link, named, redraw } from "./dom.js";
import { groupCard } from "./group.js";
import { complain, mention } from "./notices.js";
import { status, waiting } from "./status.js";
import { thumbnail } from "./thumbnails.js";

const LONERS_SHOWN = 14;
const history = new History($("groups-undo"));
const list = $("group-list");
/** Each card on screen, with its group. */
const cards = new Map();
let loners = [];
let isLoaded = false;
let isWanted = false;
let isStale = false;
let filing = 0;

const members = (groups) =>
  groups
    .map(({ reviews }) =>
      reviews
        .map(({ id }) => id)
        .sort()
        .join(),
    )
    .sort()
    .join(" ");

/** Cards on screen are replaced only when the person asks for it. */
const fetchGroups = coalesced(async () => {
  const asked = isWanted;
  isWanted = false;
  const all = await get("/api/groups");
  if (filing) return;
  const groups = all.filter(({ reviews }) => reviews.length > 1);
  loners = all.filter(({ reviews }) => reviews.length === 1).map(({ reviews }) => reviews[0]);
  if (asked || !cards.size) {
    cards.clear();
    for (const group of groups) {
      const card = groupCard(group, (reviews, type) => file(card, reviews, type));
      cards.set(card, group);
    }
    fill(list, [...cards.keys()]);
  }
  isStale = members(groups) !== members([...cards.values()]);
  isLoaded = true;
  render();
});

const load = () => fetchGroups().catch(mention);

function reload() {
  isWanted = true;
  return load();
}

async function file(card, reviews, type) {
  card.inert = true;
  filing += 1;
  const isDone = await history.answer(reviews, type).then(
    () => true,
    (error) => (complain(error), isGone(error)),
  );
  filing -= 1;
  card.inert = false;
  const next = isDone ? (card.nextElementSibling ?? card.previousElementSibling) : card;
  if (isDone) {
    card.remove();
    cards.delete(card);
  }
  if (document.activeElement === document.body) next?.querySelector("input").focus();
  load();
}

async function undo() {
  if ((await history.undo()).length) await reload();
}

function ending() {
  if (!isLoaded || status.unread)
    return emptyState("Looking for groups…", "They appear once every document is read.");
  const next = waiting() ? link("Go to the queue", "#/queue", "primary") : link("Add documents", "#/add");
  if (!status.types) return emptyState("No groups yet", "Documents that look alike will gather here.", next);
  const where = ["Each type has its own folder in ", h("code", {}, status.into)];
  return emptyState("No groups left to name", where, next, link("See the types", "#/types"));
}

function lonersCard() {
  const tile = ({ id, name }) => h("li.tile", {}, thumbnail(reviewUrl(id), name), named(name));
  const title = h("h2", {}, `${counted(loners.length, "document")} like no other`);
  const head = h("div.row", {}, title, link("Name them in the queue", "#/queue"));
  return h("section.card", {}, head, h("ul.tiles", {}, loners.slice(0, LONERS_SHOWN).map(tile)));
}

function render() {
  const { unread, types, into } = status;
  $("reading").hidden = !unread;
  fill($("reading-text"), `Reading ${counted(unread, "more document")}`);
  fill($("regroup"), cards.size ? "Update the groups" : "Show groups so far").hidden = !isStale && !unread;
  const state = [cards.size > 0, isLoaded, unread > 0, types, into, waiting() > 0];
  redraw($("groups-empty"), state, () => !cards.size && ending());
  redraw($("loners"), loners, () => loners.length > 0 && lonersCard());
}

$("regroup").onclick = reload;
$("groups-undo").onclick = undo;

export const groups = {
  enter() {
    cards.clear();
    fill(list);
    [isLoaded, isStale, loners] = [false, false, []];
    render();
    // Groups of half a pile would be fragments, so those are shown only on request.
    if (!status.unread) load();
  },
  update(changed) {
    // Grouping takes seconds, so it waits until the server has caught up.
    if (changed("queue", "unread", "undecided") && !status.unread && !status.undecided) load();
    render();
  },
  key(event) {
    const isEdited = event.target.matches("[list]") && event.target.value !== event.target.defaultValue;
    if (!isUndoKey(event) || isEdited) return;
    event.preventDefault();
    if (!event.repeat) undo();
  },
};
