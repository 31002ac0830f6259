// Sending files a few at a time, and reporting on them.

import { protect, send } from "./api.js";
import { button, counted, fill, h, named, number } from "./dom.js";
import { poll, status } from "./status.js";

const AT_ONCE = 3; // Keeps the workers busy, and leaves the browser connections for the rest of the page.

function upload(path, file, fields) {
  if (file.size > status.max_upload) {
    throw new Error(`It is over the limit of ${number(status.max_upload / 1e6)} MB.`);
  }
  const form = new FormData();
  for (const [key, value] of Object.entries(fields)) form.append(key, value);
  form.append("file", file, file.name);
  return send("POST", path, form);
}

/**
 * Sends `files` to `path`, and reports at the top of `place`. `outcome(result)` words a result, to be
 * tallied (a list, for several), or with `each` to be listed by file.
 */
export async function uploadAll(files, place, { title, path, fields = {}, outcome, each = false }) {
  const left = [...files];
  const tally = new Map();
  const progress = h("progress", { max: files.length, value: 0, "aria-label": "Files sent" });
  const count = h("span.muted", {}, `0 of ${counted(files.length, "file")}`);
  const summary = h("p", { role: "status" });
  const lines = h("ul.lines");
  const stop = button("Stop", () => left.splice(0), "quiet");
  const report = h("section.card.report", {}, h("div.row", {}, h("h2", {}, title), count, stop));
  report.append(progress, summary, lines);
  place.querySelectorAll(".finished").forEach((old) => old.querySelector(".refused") || old.remove());
  place.prepend(report);

  const note = (words) => tally.set(words, (tally.get(words) ?? 0) + 1);
  async function work() {
    for (let file; (file = left.shift());) {
      try {
        const words = outcome(await upload(path, file, fields));
        if (each) lines.append(h("li", {}, named(file.name), h("span", {}, words)));
        else [words].flat().forEach(note);
      } catch (error) {
        const cause = error.message.replace(`${file.name}: `, "");
        lines.append(h("li.refused", {}, named(file.name), h("span", {}, cause)));
        if (!each) note("refused");
      }
      progress.value += 1;
      fill(count, `${number(progress.value)} of ${counted(files.length, "file")}`);
      fill(summary, [...tally].map(([words, times]) => `${number(times)} ${words}`).join(" · "));
    }
  }
  await protect(Promise.all(Array.from({ length: AT_ONCE }, work)));
  await poll();
  progress.remove();
  count.append(", done");
  report.classList.add("finished");
  fill(stop, "Close").onclick = () => report.remove();
}
