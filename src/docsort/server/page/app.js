// The frame around the views: routes, counts, the banner and the keys that work everywhere.

import { adding } from "./adding.js";
import { send } from "./api.js";
import { isTyping } from "./chooser.js";
import { cuts } from "./cuts.js";
import { dialogIsOpen } from "./dialogs.js";
import { $, fill, h, number, redraw } from "./dom.js";
import { groups } from "./groups.js";
import { complain, dismiss } from "./notices.js";
import { overview } from "./overview.js";
import { queue } from "./queue.js";
import { keepPolling, status, types, waiting, watch } from "./status.js";
import { typesView } from "./types.js";

/** Each has enter() and update(changed), and may have show(argument), key(event) and leave(). */
const VIEWS = new Map(Object.entries({ queue, cuts, groups, types: typesView, overview, add: adding }));
let view = null;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return "";
  }
}

function route() {
  const [, name, argument = ""] = location.hash.split("/");
  if (!VIEWS.has(name)) {
    const usual = status.types ? "#/queue" : waiting() ? "#/groups" : "#/add";
    history.replaceState(null, "", status.cuts ? "#/cuts" : usual);
    return route();
  }
  if (view !== VIEWS.get(name)) {
    view?.leave?.();
    dismiss("done");
    view = VIEWS.get(name);
    for (const other of VIEWS.keys()) {
      $(other).hidden = other !== name;
      $(`to-${other}`).setAttribute("aria-current", other === name && "page");
    }
    document.title = `${$(name).getAttribute("aria-label")} · docsort`;
    $(name).focus();
    view.enter();
  }
  view.show?.(decoded(argument));
}

watch((changed) => {
  const problems = status.online ? status.problems : ["The connection to docsort is lost. Trying again…"];
  redraw($("banner"), problems, () => problems.map((problem) => h("p", {}, problem)));
  if (status.into === undefined) return;
  const counts = { queue: waiting(), cuts: status.cuts, groups: status.unknown, types: status.types };
  for (const [name, count] of Object.entries(counts)) fill($(`count-${name}`), count > 0 && number(count));
  fill($("arriving"), status.arriving > 0 && `Sorting ${number(status.arriving)}…`);
  $("to-cuts").hidden = !status.cuts && view !== cuts;
  $("sign-out").hidden = !status.sign_in;
  const names = [...types.keys()];
  redraw($("type-names"), names, () => names.map((value) => h("option", { value })));
  if (view) view.update(changed);
  else route();
});

addEventListener("keydown", (event) => {
  // A held Enter would press the next button or submit the next form that gets the focus.
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  if (dialogIsOpen()) return;
  const isText = view === queue ? isTyping() : event.target.matches("[list]");
  if (event.key !== "?" || isText) return view?.key?.(event);
  event.preventDefault();
  $("help").showModal();
});

addEventListener("hashchange", () => view && route());
addEventListener("pagehide", () => view?.leave?.());
addEventListener("pageshow", (event) => event.persisted && view?.enter());
$("show-help").onclick = () => $("help").showModal();
// In the queue, Enter after a click on these must confirm, not press them again.
for (const id of ["show-help", "theme"]) $(id).onmousedown = (event) => event.preventDefault();
$("sign-out").onclick = () => send("POST", "/sign-out").then(() => location.assign("/sign-in"), complain);
keepPolling();
