// The documents that this tab holds: the one on screen first, and the next few, loaded ahead.

import { coalesced, exampleUrl, get, isGone, picture, reviewUrl, send } from "./api.js";
import { mention } from "./notices.js";
import { status } from "./status.js";

const HELD = 4; // Three seconds of work ahead, which covers the slowest reading of a document.
// crypto.randomUUID is missing from pages that an office serves over plain HTTP.
const reviewer = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A waiting document. `detail` is set last, once its first page and its examples' thumbnails are here. */
class Card {
  constructor({ id, name }) {
    Object.assign(this, { id, name, url: reviewUrl(id), thumbnails: new Map() });
  }

  load = coalesced(async () => {
    const { model } = status;
    if (this.detail && this.model === model) return;
    const [detail] = await Promise.all([get(this.url), this.#loadPage()]);
    await Promise.all(detail.choices.map(({ example }) => this.#loadThumbnail(example)));
    Object.assign(this, { detail, model });
  });

  async #loadPage() {
    this.page ??= await picture(`${this.url}/pages/1`, `Page 1 of ${this.name}`).catch((error) => {
      if (error.status === 0) throw error;
      this.fault = error.message;
    });
  }

  async #loadThumbnail(example) {
    if (example === null || this.thumbnails.get(example)) return;
    this.thumbnails.set(example, await picture(`${exampleUrl(example)}/thumbnail`, "").catch(() => null));
  }
}

export class Deck {
  cards = [];
  skipped = new Set();
  answering = new Set();
  open = false;
  /** Whether the server has said what waits. Until then, no cards does not mean no work. */
  dealt = false;

  /** `isBusy()` says that the person has begun on the first card, which must then stay. */
  constructor(onchange, isBusy) {
    Object.assign(this, { onchange, isBusy });
  }

  #hold(keep, count) {
    const body = { reviewer, keep, skip: [...this.skipped, ...this.answering], count };
    return send("POST", "/api/reviews/next", body, { keepalive: count === 0 });
  }

  #sync = coalesced(async () => {
    if (!this.open) return this.#hold([], 0);
    const asked = this.cards.slice(0, HELD);
    const held = await this.#hold(
      asked.map((card) => card.id),
      HELD,
    );
    if (!this.open) return;
    // The person may have answered, skipped or undone while the server was asked.
    const among = (list, { id }) => list.some((other) => other.id === id);
    this.#drop(asked.filter((card) => !among(held, card)));
    const fresh = held.filter((review) => !among([...asked, ...this.cards], review));
    this.cards.push(...fresh.filter(({ id }) => !this.skipped.has(id)).map((review) => new Card(review)));
    this.dealt = true;
    this.#load();
  });

  /** Renews the hold, drops what no longer waits, and tops up. */
  sync = () => this.#sync().catch(mention);

  #drop(gone) {
    this.cards = this.cards.filter((card, index) => !gone.includes(card) || (index === 0 && this.isBusy()));
  }

  #load() {
    this.onchange();
    for (const card of this.cards) {
      card.load().then(this.onchange, (error) => {
        if (isGone(error)) this.#drop([card]);
        // Shown with its fault, so that it can be skipped and does not block the queue.
        else if (error.status !== 0 && !card.detail)
          Object.assign(card, { failed: true, fault: error.message });
        this.onchange();
      });
    }
  }

  take() {
    const card = this.cards.shift();
    this.dealt &&= this.cards.length > 0;
    return card;
  }

  putBack(review, place = 0) {
    this.skipped.delete(review.id);
    if (!this.open) return;
    this.cards = this.cards.filter((card) => card.id !== review.id);
    this.cards.splice(place, 0, review instanceof Card ? review : new Card(review));
    this.cards.splice(HELD);
    this.#load();
  }

  release() {
    Object.assign(this, { open: false, dealt: false, cards: [] });
    this.sync();
  }
}
