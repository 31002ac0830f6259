// Getting files from a drop or a picker, with the contents of folders.

import { h } from "./dom.js";
import { complain, notify } from "./notices.js";

const LITTER = /^(\.|~\$)|^(thumbs\.db|ehthumbs\.db|desktop\.ini|__MACOSX|Icon\r)$/i;

async function filesIn(entry) {
  if (LITTER.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    // Each call gives at most a hundred entries.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    for (const inner of entries) files.push(...(await filesIn(inner)));
  }
}

function deliver(files, receive) {
  const path = (file) => (file.webkitRelativePath || file.name).split("/");
  const wanted = files.filter((file) => !path(file).some((part) => LITTER.test(part)));
  if (wanted.length) receive(wanted.sort((one, other) => one.name.localeCompare(other.name)));
  else notify("There are no documents in that.");
}

export function pickFiles(receive, folder = false) {
  const input = h("input", { type: "file", multiple: true, webkitdirectory: folder });
  input.onchange = () => deliver([...input.files], receive);
  input.click();
}

export function dropZone(element, receive) {
  element.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    element.classList.add("over");
  };
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = (event) => {
    element.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesIn(entry) : [item.getAsFile()];
    });
    Promise.all(found).then((files) => deliver(files.flat(), receive), complain);
  };
  return element;
}

// Left to itself, the browser would leave the page to show a file that misses a zone.
addEventListener("drop", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = "none";
});
