// Giving answers and taking them back.

import { protect, send } from "./api.js";
import { counted, named, number } from "./dom.js";
import { complain, dismiss, notify } from "./notices.js";
import { poll, status, types, watch } from "./status.js";

const LEVELS = 200;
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

const what = ({ name, filed }) => (name === null ? counted(filed, "document") : named(name));

async function takeBack(answer) {
  if (answer.into !== status.into) throw new Error("That answer was given in another sorted folder.");
  const back = await send("DELETE", `/api/answers/${encodeURIComponent(answer.id)}`);
  dismiss("cleared");
  notify(["Undone: ", what(answer), answer.filed > 1 ? " wait again." : " waits again."]);
  return back;
}

/** What one view has done, newest last. Its answers can still be undone after the tab is reloaded. */
export class History {
  #steps = [];

  constructor(undoButton) {
    this.button = undoButton;
    const saved = JSON.parse(sessionStorage.getItem(undoButton.id)) ?? [];
    this.#keep(saved.map((answer) => ({ answer, revert: () => inTurn(() => takeBack(answer)) })));
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  #keep(steps) {
    this.#steps = steps.slice(-LEVELS);
    this.button.setAttribute("aria-disabled", !this.canUndo);
    sessionStorage.setItem(this.button.id, JSON.stringify(this.#steps.flatMap((step) => step.answer ?? [])));
  }

  /** `revert` resolves to the reviews that wait again. */
  push(revert) {
    this.#keep([...this.#steps, { revert }]);
  }

  /** Files `reviews` as `type`, or sets them aside if that is null. */
  async answer(reviews, type) {
    const ids = reviews.map((review) => review.id);
    // The next document may need this name before the server lists it.
    if (type !== null && !types.has(type)) types.set(type, { type, examples: ids.length, rules: false });
    clearedBefore = status.cleared;
    const step = { revert: () => inTurn(() => (step.answer ? takeBack(step.answer) : [])) };
    const sent = inTurn(async () => {
      const receipt = await send("POST", "/api/answers", { reviews: ids, type });
      const name = ids.length === 1 ? reviews[0].name : null;
      step.answer = { id: receipt.id, filed: receipt.filed, name, into: status.into };
      return receipt;
    });
    this.#keep([...this.#steps, step]);
    const dropIfFailed = () => this.#keep(this.#steps.filter((each) => each !== step || step.answer));
    const given = await sent.finally(dropIfFailed);
    const done =
      type === null ? ["Set ", what(step.answer), " aside."] : ["Filed ", what(step.answer), " as "];
    const passed = given.passed.length > 0 && ` ${number(given.passed.length)} had been dealt with already.`;
    notify([done, type !== null && [named(given.type), "."], passed]);
  }

  /** Resolves to the reviews that wait again. */
  async undo() {
    const step = this.#steps.at(-1);
    this.#keep(this.#steps.slice(0, -1));
    try {
      if (step) return await step.revert();
      notify("There is nothing to undo.");
    } catch (error) {
      if (error.status === 0) this.#keep([...this.#steps, step]);
      complain(error);
    }
    return [];
  }
}

export const isUndoKey = (event) =>
  (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key.toLowerCase() === "z";
