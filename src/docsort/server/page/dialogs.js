// Questions and enlargements, each in a <dialog>.

import { picture } from "./api.js";
import { button, fill, h, named } from "./dom.js";

export const dialogIsOpen = () => document.querySelector("dialog[open]") !== null;

/** Resolves to whether its form was submitted. */
function open(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** With no `field`, the focus starts on Cancel, so that a stray Enter destroys nothing. */
export function ask({ title, text, action, look = "primary", field }) {
  const heading = h("h2", { id: "question" }, title);
  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("div.row.end", {}, cancel, h(`button.${look}`, { value: "yes" }, action));
  const form = h("form", { method: "dialog" }, heading, h("p", {}, text), field, buttons);
  const dialog = h("dialog", { "aria-labelledby": "question" }, form);
  const answer = open(dialog);
  field?.querySelector("input, select").focus(); // The text may hold a tick box, which comes first.
  return answer;
}

/** A field for a type's name, which offers the existing ones. */
export function nameField(defaultValue = "") {
  const limits = { required: true, maxLength: 100, pattern: ".*\\S.*" };
  const input = h("input", { defaultValue, dir: "auto", autocomplete: "off", spellcheck: false, ...limits });
  input.setAttribute("list", "type-names");
  input.onfocus = () => input.select();
  return input;
}

/** Resolves to what was entered in `input`, or to null. */
export async function askFor(label, input, question) {
  return (await ask({ ...question, field: h("label.field", {}, label, input) })) ? input.value.trim() : null;
}

/** Shows the first page, or `page`, of each {url, page, name, label}, side by side. */
export function enlarge(...documents) {
  const figures = documents.map(({ url, page, name, label }) => {
    const frame = h("div.frame", { tabIndex: 0, role: "group", ariaLabel: name }, h("p", {}, "Loading…"));
    picture(page ?? `${url}/pages/1`, page ? name : `First page of ${name}`).then(
      (image) => fill(frame, image),
      (error) => fill(frame, h("p", {}, error.message)),
    );
    return h("figure", {}, h("figcaption", {}, label, named(name)), frame);
  });
  const close = button(["Close", h("kbd", {}, "Esc")], () => dialog.close(), "quiet");
  close.autofocus = true;
  const dialog = h("dialog.enlarged", { "aria-label": "Enlarged page" }, figures, close);
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  return open(dialog);
}
