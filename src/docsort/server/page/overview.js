// Overview: how much came in, how much needed nobody, and how often docsort was wrong.

import { coalesced, get } from "./api.js";
import { chart, legend, total } from "./chart.js";
import { $, counted, h, named, number, percent, redraw } from "./dom.js";
import { mention } from "./notices.js";
import { status } from "./status.js";

// Documents that docsort files by itself change nothing in the status.
const REFRESH_MS = 5000;
let loadedAt = 0;

const figure = (title, value, text) =>
  h("section.card", {}, h("h2", {}, title), h("p.figure", {}, value), h("p.muted", {}, text));

/** Gives the bound and not the rate, since no mistake in a few checks proves little. */
function misfiling({ verdict, tolerance, checked, wrong, lower, upper, needed, tightened }) {
  const limit = `your limit of ${percent(tolerance)}`;
  const stricter = tightened ? " docsort now asks more often, to bring it down." : "";
  const found = `${wrong ? number(wrong) : "None"} wrong in ${counted(checked, "spot check")}.`;
  if (!checked) return ["Not known yet", `Spot checks in the queue will measure it.${stricter}`];
  if (verdict === "within") {
    return [`At most ${percent(upper)}`, `${found} It is 95% sure to be within ${limit}.${stricter}`];
  }
  if (verdict === "exceeded") {
    return [`At least ${percent(lower)}`, `${found} That is over ${limit}. Teach the misfiled types.`];
  }
  const more = needed ? ` ${counted(needed, "more clean check")} would show it within ${limit}.` : "";
  return ["Too few checks", `${found} It could be as high as ${percent(upper)}.${more}${stricter}`];
}

function draw({ days, automation, audit, failures }) {
  const line = (name, text) => h("li", {}, name, h("span", {}, text));
  const folder = (name, path) => path !== null && line(h("span", {}, name), h("code", {}, path));
  const volume = days.reduce((sum, day) => sum + total(day), 0);
  const today = days.length ? total(days.at(-1)) : 0;
  const share = automation === null ? "None yet" : percent(automation);
  const failed = failures.map(({ name, reason }) => line(named(name), reason ?? "No reason was recorded."));
  return [
    h(
      "div.figures",
      {},
      figure("Documents", number(volume), `In the last 30 days. ${number(today)} today.`),
      figure("Filed with no person", share, "Of the documents in the last 30 days."),
      figure("Misfiled", ...misfiling(audit)),
    ),
    h("section.card", {}, h("div.row", {}, h("h2", {}, "By day"), legend()), chart(days)),
    h(
      "div.figures",
      {},
      h(
        "section.card",
        {},
        h("h2", {}, "Folders"),
        h("ul.lines", {}, folder("Sorted into", status.into), folder("Hot folder", status.watch)),
      ),
      h(
        "section.card",
        {},
        h("h2", {}, "Failed files"),
        failed.length ? h("ul.lines", { tabIndex: 0 }, failed) : h("p.muted", {}, "None."),
        failed.length > 0 &&
          h("p.muted", {}, `${counted(status.failed, "file")} in `, h("code", {}, "_failed")),
      ),
    ),
  ];
}

const load = coalesced(async () => {
  loadedAt = Date.now();
  const report = await get("/api/overview");
  redraw($("report"), [report, status.failed], () => draw(report));
});

export const overview = {
  enter: () => load().catch(mention),
  update(changed) {
    if (changed("queue", "failed") || Date.now() - loadedAt > REFRESH_MS) load().catch(mention);
  },
};
