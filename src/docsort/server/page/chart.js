// Documents by day, as stacked bars.

import { h, number } from "./dom.js";

const DAYS = 30;
const SERIES = [
  ["filed", "Filed by docsort", (day) => day.filed],
  ["answered", "Answered by a person", (day) => day.answered],
  ["waiting", "Waiting", (day) => day.waiting],
  ["other", "Blank or failed", (day) => day.blank + day.failed],
];

export const total = (day) => SERIES.reduce((sum, [, , count]) => sum + count(day), 0);

const date = ({ day }) =>
  new Date(`${day}T12:00`).toLocaleDateString("en", { day: "numeric", month: "short" });

/** A round number that is at least `most`, and whose half is whole. */
function ceiling(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 2, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= most && top % 2 === 0);
}

function bar(day, top) {
  const present = SERIES.filter(([, , count]) => count(day));
  const counts = present.map(([, label, count]) => `${number(count(day))} ${label.toLowerCase()}`);
  const title = `${date(day)}: ${counts.join(", ") || "nothing"}`;
  const parts = present.map(([look, , count]) => {
    const part = h(`span.${look}`);
    part.style.height = `${(100 * count(day)) / top}%`;
    return part;
  });
  return h("div.bar", { title, role: "img", "aria-label": title, "aria-hidden": !parts.length }, parts);
}

export function chart(days) {
  const top = ceiling(Math.max(0, ...days.map(total)));
  const scale = [top, top / 2, 0].map((value) => h("span", {}, number(value)));
  const ticks = days.filter((_, index) => index % (DAYS / 6) === 2).map((day) => h("span", {}, date(day)));
  return h(
    "div.chart",
    {},
    h("div.scale", { "aria-hidden": true }, scale),
    h(
      "div.bars",
      {},
      days.map((day) => bar(day, top)),
    ),
    h("div.ticks", { "aria-hidden": true }, ticks),
  );
}

export const legend = () =>
  h(
    "ul.legend",
    {},
    SERIES.map(([look, label]) => h("li", {}, h(`i.${look}`), label)),
  );
