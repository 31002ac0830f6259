// The queue: one document at a time, with the next already loaded.

import { History } from "./answers.js";
import { isGone } from "./api.js";
import * as chooser from "./chooser.js";
import { Deck } from "./deck.js";
import { $, counted, fill, named, number } from "./dom.js";
import { handleKey } from "./keys.js";
import { dismiss, notify } from "./notices.js";
import { canBeFiled, describe, describeEmpty } from "./question.js";
import { waiting } from "./status.js";
import * as viewer from "./viewer.js";

const RENEW_MS = 10_000; // The server holds a document for three times as long.
// About a reaction time: a key that comes sooner after an unasked change was meant for the old view.
const SETTLE_MS = 500;

const history = new History($("undo"));
const deck = new Deck(render, chooser.hasBegun);
let shown = {};
let steady = false;
let undoing = 0;
let refused;
let timer;

const isReady = () => steady && !undoing;
const markBusy = () => $("desk").setAttribute("aria-busy", !isReady());

/** Takes no answer until what has just been drawn is on screen. */
function settle(delay) {
  steady = false;
  clearTimeout(timer);
  const mine = (timer = setTimeout(() => {
    requestAnimationFrame(() => {
      steady = timer === mine && Boolean(shown.card);
      markBusy();
    });
  }, delay));
  markBusy();
}

function render() {
  const [first] = deck.cards;
  const card = first?.detail || first?.failed ? first : null;
  const isEmpty = deck.dealt && !first;
  const skipped = Math.min(deck.skipped.size, waiting());
  const returning = $("desk").hidden && !isEmpty;
  $("desk").hidden = isEmpty;
  $("queue-empty").hidden = !isEmpty;
  $("skipped").hidden = !skipped;
  fill($("skipped"), `${number(skipped)} skipped`).title = `Come back to ${counted(skipped, "document")}`;
  if (isEmpty) describeEmpty(skipped, showSkipped, history.canUndo && undo);
  if (returning) chooser.focus();

  const isSame = card === shown.card;
  if (isSame && (card?.detail === shown.detail || chooser.hasBegun())) return;
  if (!isSame || chooser.meaning(card.detail) !== chooser.meaning(shown.detail)) {
    settle(shown.card ? SETTLE_MS : 0);
  }
  shown = { card, detail: card?.detail };
  describe(card);
  viewer.show(card);
  chooser.show(canBeFiled(card) ? card : null);
}

/** The person has moved on, so what comes next is no surprise. */
function clear() {
  shown = {};
  settle(0);
  chooser.reset();
}

function advance() {
  const card = deck.take();
  clear();
  render();
  return card;
}

async function answer(type) {
  if (!isReady()) return;
  const card = advance();
  if (card === refused) dismiss("failure");
  deck.answering.add(card.id);
  deck.sync();
  try {
    // Not the card itself, whose pictures the history would keep alive.
    await history.answer([{ id: card.id, name: card.name }], type);
  } catch (error) {
    if (isGone(error)) notify(["Somebody else dealt with ", named(card.name), " first."]);
    else {
      notify([named(card.name), ` was not filed. ${error.message}`], "failure");
      refused = card;
      deck.putBack(card, chooser.hasBegun() ? 1 : 0);
    }
  }
  deck.answering.delete(card.id);
  deck.sync();
}

function skip() {
  if (!isReady()) return;
  const { id, name } = deck.cards[0];
  deck.skipped.add(id);
  history.push(() => [{ id, name }]);
  advance();
  deck.sync();
}

function showSkipped() {
  deck.skipped.clear();
  // What is loaded ahead makes way, since the server deals the oldest first.
  deck.cards.splice(1);
  deck.sync();
}

async function undo() {
  undoing += 1;
  markBusy();
  const [review] = await history.undo();
  undoing -= 1;
  if (review) {
    clear();
    deck.putBack(review);
    deck.sync();
  }
  markBusy();
}

const choose = (type) => type !== undefined && answer(type);
const setAside = () => answer(null);

function confirm() {
  if (chooser.highlighted() !== undefined) answer(chooser.highlighted());
  else if (isReady() && canBeFiled(shown.card)) notify("Type a name for it, or press a known type's number.");
}

chooser.onChoose(choose);
for (const [id, action] of Object.entries({ undo, skip, aside: setAside, skipped: showSkipped })) {
  $(id).onclick = (event) => event.detail > 1 || action();
}
// A click leaves the focus in the field, so that Enter still confirms.
$("desk").onmousedown = (event) => event.target.closest("a, button, li, .sheet") && event.preventDefault();
// A tab that nobody looks at lets its documents go to other reviewers.
const renew = () => deck.open && !document.hidden && deck.sync();
setInterval(renew, RENEW_MS);
document.addEventListener("visibilitychange", renew);

export const queue = {
  enter() {
    deck.open = true;
    clear();
    render();
    chooser.focus();
    deck.sync();
  },
  leave: () => deck.release(),
  update(changed) {
    // An empty deck may be waiting for documents that another reviewer is about to let go.
    if (changed("queue", "model") || (!deck.cards.length && waiting())) renew();
    render();
  },
  key: (event) => handleKey(event, { choose, confirm, undo, skip, setAside }),
};
