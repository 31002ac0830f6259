// Adding documents to sort. With nothing taught yet, this is the welcome.

import { $, counted, fill, link, redraw } from "./dom.js";
import { dropZone, pickFiles } from "./drops.js";
import { status, waiting } from "./status.js";
import { uploadAll } from "./uploads.js";

const OUTCOMES = { accepted: "filed", review: "to review", unknown: "new to docsort", blank: "blank" };
let batches = 0;

async function add(files) {
  const outcome = (result) => OUTCOMES[result.status] ?? "failed";
  batches += 1;
  render();
  await uploadAll(files, $("added"), { title: "Sorting", path: "/api/documents", outcome });
  batches -= 1;
  render();
  $("next-step").querySelector("a")?.focus();
}

function nextStep() {
  if (batches) return null;
  if (status.unknown) return link("Name the groups", "#/groups", "primary");
  return waiting() > 0 && link(`Review ${counted(waiting(), "document")}`, "#/queue", "primary");
}

function render() {
  fill($("add-title"), status.types ? "Add documents" : "Welcome to docsort");
  $("add-lead").hidden = status.types > 0;
  $("hot").hidden = !status.watch;
  redraw($("hot-folder"), status.watch, () => status.watch);
  redraw($("sorted-folder"), status.into, () => status.into);
  redraw($("next-step"), [batches, status.unknown, waiting()], nextStep);
  const step = status.unknown && !batches ? 1 : 0;
  [...$("steps").children].forEach((item, at) => item.setAttribute("aria-current", at === step && "step"));
}

dropZone($("pile"), add);
$("pick-files").onclick = () => pickFiles(add);
$("pick-folder").onclick = () => pickFiles(add, true);

export const adding = { enter: render, update: render };
