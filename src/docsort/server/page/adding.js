// Adding documents to sort. With nothing taught yet, this is the welcome.

import { $, counted, fill, link, redraw } from "./dom.js";
import { dropZone, pickFiles } from "./drops.js";
import { status, waiting } from "./status.js";
import { uploadAll } from "./uploads.js";

const OUTCOMES = { accepted: "filed", review: "to review", unknown: "new to docsort", blank: "blank" };
let batches = 0;

async function add(files) {
  const word = (result) => OUTCOMES[result.status] ?? "failed";
  const route = $("are-batches").checked
    ? { path: "/api/batches", outcome: (batch) => batch.documents.map(word) }
    : { path: "/api/documents", outcome: word };
  batches += 1;
  render();
  await uploadAll(files, $("added"), { title: "Sorting", ...route });
  batches -= 1;
  render();
  $("next-step").querySelector("a")?.focus();
}

function nextStep() {
  if (batches) return null;
  if (status.cuts) return link("Check the cuts", "#/cuts", "primary");
  if (status.unknown) return link("Name the groups", "#/groups", "primary");
  return waiting() > 0 && link(`Review ${counted(waiting(), "document")}`, "#/queue", "primary");
}

function render() {
  fill($("add-title"), status.types ? "Add documents" : "Welcome to docsort");
  $("add-lead").hidden = status.types > 0;
  $("hot").hidden = !status.watch;
  redraw($("hot-folder"), status.watch, () => status.watch);
  redraw($("sorted-folder"), status.into, () => status.into);
  redraw($("next-step"), [batches, status.cuts, status.unknown, waiting()], nextStep);
  const step = status.unknown && !batches ? 1 : 0;
  [...$("steps").children].forEach((item, at) => item.setAttribute("aria-current", at === step && "step"));
}

dropZone($("pile"), add);
$("pick-files").onclick = () => pickFiles(add);
$("pick-folder").onclick = () => pickFiles(add, true);

export const adding = { enter: render, update: render };
