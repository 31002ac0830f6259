// Thumbnails that load once they are on screen, and enlarge when pressed.

import { picture } from "./api.js";
import { enlarge } from "./dialogs.js";
import { fill, h } from "./dom.js";

const RETRY_MS = 3000;

export function thumbnail(url, name, onshown) {
  const onclick = () => enlarge({ url, name });
  const element = h("button.thumbnail", { type: "button", "aria-label": `Enlarge ${name}`, onclick });
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.at(-1).isIntersecting) return;
    observer.disconnect();
    try {
      fill(element, await picture(`${url}/thumbnail`, ""));
      onshown?.();
    } catch (error) {
      fill(element, h("span", {}, "No picture"));
      if (error.status === 0) setTimeout(() => observer.observe(element), RETRY_MS);
    }
  });
  observer.observe(element);
  return element;
}
