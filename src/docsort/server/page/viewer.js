// A document's pages: zooming, panning and the marks on telling words and fixed lines.

import { picture } from "./api.js";
import { $, fill, h, svg } from "./dom.js";

const STEP = 1.25;
const [LEAST, MOST] = [0.1, 6]; // Of the width that fits.
const MARGIN = 40; // Twice the padding of #sheets.
const view = $("viewer");
const sheets = $("sheets");
const loading = new Map();
let card = null;
let fit = "width";
let zoom = null;

// Only pages near the screen hold a picture, so a long PDF costs no more than a short one.
const nearby = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => (isIntersecting ? load : unload)(target)),
  { root: view, rootMargin: "300px" },
);

async function load(sheet) {
  const { page } = sheet.dataset;
  if (!sheet.isConnected) return;
  const control = new AbortController();
  loading.set(sheet, control);
  try {
    const image = await picture(`${card.url}/pages/${page}`, `Page ${page} of ${card.name}`, control.signal);
    if (!control.signal.aborted) place(sheet, image);
  } catch (error) {
    if (!control.signal.aborted) fill(sheet, h("p", {}, error.message));
  }
}

function unload(sheet) {
  loading.get(sheet)?.abort();
  loading.delete(sheet);
  fill(sheet);
}

function place(sheet, image) {
  const marks = (card.detail?.marks ?? []).filter(({ page }) => page === Number(sheet.dataset.page));
  const shapes = marks.map(({ points, state }) =>
    svg("polygon", { points: points.join(" "), class: state ?? "word" }),
  );
  sheet.style.aspectRatio = image.naturalWidth / image.naturalHeight;
  fill(
    sheet,
    image,
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true }, shapes),
  );
}

export function show(next) {
  const count = next?.page ? Math.max(1, next.detail?.pages ?? 1) : 0;
  if (next !== card || count !== sheets.querySelectorAll(".sheet").length) {
    card = next;
    zoom = null;
    nearby.disconnect();
    [...loading.keys()].forEach(unload);
    fill(
      sheets,
      Array.from({ length: count }, (_, index) => h("div.sheet", { "data-page": index + 1 })),
    );
    [...sheets.children].slice(1).forEach((sheet) => nearby.observe(sheet));
    if (card && !count) fill(sheets, h("p.muted", {}, "This file cannot be shown."));
    view.scrollTo(0, 0);
  }
  for (const sheet of sheets.querySelectorAll(".sheet")) {
    const image = sheet.dataset.page === "1" ? card.page : sheet.querySelector("img");
    if (image) place(sheet, image);
  }
  resize();
}

function scale() {
  if (zoom !== null || fit === "width" || !card?.page) return zoom ?? 1;
  const width = ((view.clientHeight - MARGIN) * card.page.naturalWidth) / card.page.naturalHeight;
  return Math.min(1, width / (view.clientWidth - MARGIN));
}

function resize() {
  sheets.style.setProperty("--width", `${Math.floor((view.clientWidth - MARGIN) * scale())}px`);
  for (const way of ["width", "page"]) $(`fit-${way}`).setAttribute("aria-pressed", !zoom && fit === way);
  showPosition();
}

function showPosition() {
  const pages = [...sheets.querySelectorAll(".sheet")];
  const above = pages.filter((sheet) => sheet.offsetTop <= view.scrollTop + view.clientHeight / 2).length;
  fill($("position"), pages.length > 1 && `Page ${Math.max(1, above)} of ${pages.length}`);
}

/** Keeps what is at (x, y) of the view in its place. */
function zoomBy(factor, x = view.clientWidth / 2, y = view.clientHeight / 2) {
  const across = (view.scrollLeft + x) / view.scrollWidth;
  const down = (view.scrollTop + y) / view.scrollHeight;
  zoom = Math.min(MOST, Math.max(LEAST, scale() * factor));
  resize();
  view.scrollTo(across * view.scrollWidth - x, down * view.scrollHeight - y);
}

function fitTo(way) {
  [fit, zoom] = [way, null];
  resize();
}

export const zoomIn = () => zoomBy(STEP);
export const zoomOut = () => zoomBy(1 / STEP);
export const switchFit = () => fitTo(zoom === null && fit === "width" ? "page" : "width");
export const pan = (across, down) => view.scrollBy(across * view.clientWidth, down * view.clientHeight);

export function turn(by) {
  const tops = [...sheets.children].map((sheet) => sheet.offsetTop - MARGIN / 2);
  const here = view.scrollTop;
  view.scrollTop =
    (by > 0 ? tops.find((top) => top > here + 1) : tops.findLast((top) => top < here - 1)) ?? here;
}

export function switchMarks() {
  $("marks").setAttribute("aria-pressed", !sheets.classList.toggle("unmarked"));
}

$("zoom-in").onclick = zoomIn;
$("zoom-out").onclick = zoomOut;
$("fit-width").onclick = () => fitTo("width");
$("fit-page").onclick = () => fitTo("page");
$("marks").onclick = switchMarks;
view.onscroll = showPosition;
view.onpointerdown = (event) => event.target.closest(".sheet") && view.setPointerCapture(event.pointerId);
view.onpointermove = (event) => {
  if (view.hasPointerCapture(event.pointerId)) view.scrollBy(-event.movementX, -event.movementY);
};
view.onwheel = (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const { left, top } = view.getBoundingClientRect();
  // A mouse's notch is about 100, and a pinch sends many small steps.
  zoomBy(STEP ** Math.max(-1, Math.min(1, -event.deltaY / 25)), event.clientX - left, event.clientY - top);
};
new ResizeObserver(resize).observe(view);
