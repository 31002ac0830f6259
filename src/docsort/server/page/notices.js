// Passing messages. Each slot holds one, so that fast work does not pile them up.

import { $, button, h } from "./dom.js";

const SHOWN_MS = 6000;
const shown = new Map();

export function dismiss(slot) {
  shown.get(slot)?.remove();
}

export function notify(content, slot = "done") {
  const notice = h(`div.notice.${slot}`, {}, h("span", {}, content));
  dismiss(slot);
  shown.set(slot, notice);
  $("notices").append(notice);
  // A failure stays until it has been seen.
  if (slot === "failure") notice.append(button("Close", () => notice.remove(), "quiet"));
  else setTimeout(() => notice.remove(), SHOWN_MS);
}

export const complain = (error) => notify(error.message, "failure");

/** For work that nobody asked for. The banner already tells of a lost connection. */
export const mention = (error) => error.status !== 0 && complain(error);
