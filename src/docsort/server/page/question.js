// What the queue says about a document, and when it has none.

import { isNew } from "./chooser.js";
import { $, button, counted, emptyState, fill, h, link, named, redraw } from "./dom.js";
import { status, waiting } from "./status.js";

/** A document that cannot be seen, or has nothing on it, can only be set aside. */
export const canBeFiled = (card) =>
  Boolean(card?.page && card.detail) && !["error", "blank"].includes(card.detail.result?.status);

function wording(card) {
  const { kind, filed_as: filedAs, result } = card.detail ?? {};
  const reason = result?.reason;
  if (!canBeFiled(card)) {
    const title = result?.status === "blank" ? "This one is blank" : "This one cannot be read";
    return ["Problem", title, `${card.fault ?? reason} Set it aside, or skip it.`];
  }
  if (kind === "check") {
    const title = ["docsort filed this as ", named(filedAs), ". Right?"];
    return ["Spot check", title, "Picked at random, to measure how often docsort is wrong."];
  }
  if (isNew(card.detail)) return ["New to docsort", "What is this type called?", reason];
  if (result?.status === "accepted") return ["To confirm", "Which type is this?", reason];
  return ["Not sure", "Which type is this?", reason];
}

function chips(label, look, list) {
  const shown = list.map((text) => h(`bdi.chip.${look}`, {}, text));
  return list.length > 0 && h("p", { title: list.join("\n") }, h("span.muted", {}, label), shown);
}

/** What became of the lines that the likeliest type's examples share. */
function fixedLines(checks) {
  const of = (wanted, show) => checks.filter(({ state }) => state === wanted).map(show);
  const expected = (check) => check.expected;
  const seen = (check) => check.seen;
  return [
    chips("Replaced", "replaced", of("replaced", (check) => `${check.expected} → ${check.seen}`)),
    chips("Added", "replaced", of("added", seen)),
    chips("Unreadable", "missing", of("unreadable", expected)),
    chips("Not there", "missing", of("missing", expected)),
    chips("Fixed lines found", "in-place", of("found", seen)),
  ];
}

export function describe(card) {
  const [kind, title, reason] = card ? wording(card) : ["", "Loading…", ""];
  const { found = [], missing = [], fixed_lines: checks = [], result } = card?.detail ?? {};
  fill($("document"), card && named(card.name));
  $("original").href = card ? `${card.url}/file` : "";
  $("original").hidden = !card;
  redraw($("asking"), [card?.id, kind, reason], () => [
    h("p.kind", { "data-kind": kind }, kind, card && h("span.unseen", {}, `: ${card.name}`)),
    h("h2", {}, title),
    h("p.reason", { title: reason ?? "" }, reason),
  ]);
  const owner = found.length + missing.length + checks.length > 0 && result?.best ? named(result.best) : null;
  fill($("words"), owner, chips("Words found", "found", found), chips("Missing", "missing", missing));
  fill($("fixed-lines"), fixedLines(checks));
}

export function describeEmpty(skipped, showSkipped, undo) {
  const others = waiting() - skipped;
  redraw($("queue-empty"), [skipped, others > 0, status.arriving, status.into, Boolean(undo)], () => {
    const back = undo && button([h("kbd", { "aria-hidden": true }, "←"), "Undo"], undo);
    const add = [back, link("Add documents", "#/add")];
    if (skipped) {
      const again = button("Show them again", showSkipped, "primary");
      return emptyState("That is all, for now", `You skipped ${counted(skipped, "document")}.`, back, again);
    }
    if (others > 0) return emptyState("Nothing for you right now", "Somebody else has the rest open.", add);
    if (status.arriving)
      return emptyState("All clear so far", `Sorting ${counted(status.arriving, "file")}.`);
    const where = ["Nothing needs you. The sorted documents are in ", h("code", {}, status.into)];
    return emptyState("All clear", where, add, link("See the overview", "#/overview"));
  });
}
