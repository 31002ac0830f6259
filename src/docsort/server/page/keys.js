// The queue's keys. Letters are never commands, since any of them may start a type's name.

import { isUndoKey } from "./answers.js";
import * as chooser from "./chooser.js";
import * as viewer from "./viewer.js";

const SCREEN = 0.85;
const NUDGE = 0.15;

const ALWAYS = new Map([
  ["ArrowDown", () => chooser.move(1)],
  ["ArrowUp", () => chooser.move(-1)],
  ["PageDown", () => viewer.pan(0, SCREEN)],
  ["PageUp", () => viewer.pan(0, -SCREEN)],
  ["Escape", chooser.reset],
]);

const UNLESS_TYPING = new Map([
  ["/", chooser.startName],
  [",", () => chooser.compare()],
  [".", viewer.switchMarks],
  ["+", viewer.zoomIn],
  ["=", viewer.zoomIn],
  ["-", viewer.zoomOut],
  ["0", viewer.switchFit],
  ["]", () => viewer.turn(1)],
  ["[", () => viewer.turn(-1)],
  [" ", () => viewer.pan(0, SCREEN)],
  ["Shift ", () => viewer.pan(0, -SCREEN)],
  ["ShiftArrowDown", () => viewer.pan(0, NUDGE)],
  ["ShiftArrowUp", () => viewer.pan(0, -NUDGE)],
  ["ShiftArrowRight", () => viewer.pan(NUDGE, 0)],
  ["ShiftArrowLeft", () => viewer.pan(-NUDGE, 0)],
]);

function command(event, { choose, confirm, undo, skip, setAside }) {
  const { key } = event;
  const once = (action) => () => event.repeat || action();
  if (isUndoKey(event)) return chooser.isTyping() ? null : once(undo);
  // Windows reports AltGr, which some keyboards need for brackets, as Ctrl and Alt.
  if (event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && key.length > 1)) return null;
  if ((key === "Enter" || key === " ") && event.target.closest("a, button")) return null;
  if (key === "Enter") return once(confirm);
  if (chooser.isTyping()) return ALWAYS.get(key);
  if (event.shiftKey && UNLESS_TYPING.has(`Shift${key}`)) return UNLESS_TYPING.get(`Shift${key}`);
  if (/^[1-9]$/.test(key)) return once(() => choose(chooser.numbered(Number(key))));
  if (key === "ArrowLeft") return once(undo);
  if (key === "ArrowRight") return once(skip);
  if (key === "Delete") return once(setAside);
  return ALWAYS.get(key) ?? UNLESS_TYPING.get(key);
}

export function handleKey(event, actions) {
  if (event.isComposing) return;
  const action = command(event, actions);
  const isText = /^(\S|Dead|Process|Backspace)$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
  // Focus follows, so that the next Enter confirms and does not press whichever button had it.
  if (action || isText) chooser.focus();
  if (!action) return;
  event.preventDefault();
  action();
}
