// Giving answers and taking them back.

import { protect, send } from "./api.js";
import { counted, named, number } from "./dom.js";
import { complain, dismiss, notify } from "./notices.js";
import { poll, status, types, watch } from "./status.js";

const LEVELS = 200; // As many as the server remembers.
let line = Promise.resolve();
let clearedBefore = null;

/** One at a time and in order, so that an undo never overtakes its answer. */
function inTurn(task) {
  const done = line.then(task);
  line = done.catch(() => {});
  return protect(done).finally(() => void poll());
}

watch((changed) => {
  const count = status.cleared - (clearedBefore ?? status.cleared);
  if (count > 0 && changed("cleared")) {
    notify(`${number(count)} more ${count === 1 ? "was" : "were"} filed.`, "cleared");
  }
});

/** What one view has done, newest last. */
export class History {
  #steps = [];

  constructor(undoButton) {
    this.button = undoButton;
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  #keep(steps) {
    this.#steps = steps.slice(-LEVELS);
    this.button.setAttribute("aria-disabled", !this.canUndo);
  }

  /** `revert` resolves to the reviews that wait again. */
  push(revert) {
    this.#keep([...this.#steps, revert]);
  }

  /** Files `reviews` as `type`, or sets them aside if that is null. */
  async answer(reviews, type) {
    const ids = reviews.map((review) => review.id);
    const what = (count) => (ids.length === 1 ? named(reviews[0].name) : counted(count, "document"));
    // The next document may need this name before the server lists it.
    if (type !== null && !types.has(type)) types.set(type, { type, examples: ids.length, rules: false });
    clearedBefore = status.cleared;
    const sent = inTurn(() => send("POST", "/api/answers", { reviews: ids, type }));
    const revert = () =>
      inTurn(async () => {
        const given = await sent.catch(() => null);
        if (!given) return [];
        const back = await send("DELETE", `/api/answers/${encodeURIComponent(given.id)}`);
        dismiss("cleared");
        notify([
          "Undone: ",
          what(given.filed),
          ids.length > 1 && given.filed > 1 ? " wait again." : " waits again.",
        ]);
        return back.filter((review) => ids.includes(review.id));
      });
    this.push(revert);
    const given = await sent.catch((error) => {
      this.#keep(this.#steps.filter((step) => step !== revert));
      throw error;
    });
    const done =
      type === null ? ["Set ", what(given.filed), " aside."] : ["Filed ", what(given.filed), " as "];
    const passed = given.passed.length > 0 && ` ${number(given.passed.length)} had been dealt with already.`;
    notify([done, type !== null && [named(given.type), "."], passed]);
  }

  /** Resolves to the reviews that wait again. */
  async undo() {
    const revert = this.#steps.at(-1);
    this.#keep(this.#steps.slice(0, -1));
    try {
      if (revert) return await revert();
      notify("There is nothing to undo.");
    } catch (error) {
      if (error.status === 0) this.push(revert);
      complain(error);
    }
    return [];
  }
}

export const isUndoKey = (event) =>
  (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key.toLowerCase() === "z";
