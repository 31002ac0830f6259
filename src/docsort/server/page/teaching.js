// What a person can do to types and examples, with the questions that go before.

import { exampleUrl, send } from "./api.js";
import { ask, askFor, nameField } from "./dialogs.js";
import { $, counted, h, named, percent } from "./dom.js";
import { complain, notify } from "./notices.js";
import { existing, poll, spelled, types } from "./status.js";
import { uploadAll } from "./uploads.js";

const FINAL = "This cannot be undone. Documents that are already filed stay where they are.";
const CHANGES = { added: "learned", moved: "moved from another type", unchanged: "known already" };
const VERDICTS = { review: "Not sure", unknown: "New to docsort", blank: "Blank", error: "Unreadable" };

export const typeLink = (type) => `#/types/${encodeURIComponent(type)}`;

async function change(request, message, thenShow) {
  try {
    await request;
    notify(message);
    await poll();
    if (thenShow !== undefined) location.replace(typeLink(thenShow));
  } catch (error) {
    complain(error);
  }
}

export function teach(type, files) {
  const title = ["Teaching ", named(type)];
  const outcome = (result) => CHANGES[result.change];
  return uploadAll(files, $("teaching-reports"), { title, path: "/api/examples", fields: { type }, outcome });
}

export async function teachNew(files) {
  const text = `docsort learns it from ${counted(files.length, "file")}. Five examples are usually enough.`;
  const name = await askFor("Name", nameField(), { title: "New type", text, action: "Teach" });
  if (name === null) return;
  const type = spelled(name);
  await teach(type, files);
  if (types.has(type) && location.hash.startsWith("#/types")) location.assign(typeLink(type));
}

export function tryOut(files) {
  const outcome = ({ status, type, confidence, reason }) =>
    status === "accepted"
      ? [h("strong", {}, named(type)), `, ${percent(Math.min(confidence, 0.99))} sure. ${reason}`]
      : [h("strong", {}, VERDICTS[status]), `. ${reason}`];
  const title = "Trying, and keeping nothing";
  return uploadAll(files, $("teaching-reports"), { title, path: "/api/classify", outcome, each: true });
}

function join(old, name, verb, move) {
  const request = send("POST", "/api/types/rename", { old, new: name, move });
  return change(request, [named(old), verb, named(name), "."], name);
}

/** A tick box that offers to move a type's folder with it. */
function moveOffer() {
  const box = h("input", { type: "checkbox", checked: true });
  return [box, h("label", {}, box, " Move its filed documents too")];
}

export async function rename(type) {
  const [move, text] = moveOffer();
  const title = ["Rename ", named(type)];
  const name = await askFor("New name", nameField(type), { title, text, action: "Rename" });
  if (name === null || name === type) return;
  const other = existing(name) ?? type;
  await (other === type ? join(type, name, " is now ", move.checked) : merge(type, other));
}

export async function merge(type, into) {
  const others = [...types.keys()].filter((other) => other !== type);
  const options = others.map((other) => new Option(other, other, false, other === into));
  const select = h("select", { required: true }, new Option("Choose a type", ""), options);
  const [move, offer] = moveOffer();
  const text = ["Its examples join the other type. This cannot be undone.", h("br"), offer];
  const question = { title: ["Merge ", named(type)], text };
  const other = await askFor("Into", select, { ...question, action: "Merge", look: "danger" });
  if (other !== null) await join(type, other, " was merged into ", move.checked);
}

async function forget(name, text, url) {
  if (await ask({ title: ["Forget ", named(name), "?"], text, action: "Forget", look: "danger" })) {
    await change(send("DELETE", url), ["Forgot ", named(name), "."]);
  }
}

export function forgetType(type) {
  const text = `docsort unlearns its ${counted(types.get(type).examples, "example")}. ${FINAL}`;
  return forget(type, text, `/api/types?${new URLSearchParams({ type })}`);
}

export const forgetExample = ({ id, name }) =>
  forget(name, `docsort unlearns this example. ${FINAL}`, exampleUrl(id));

export const moveTo = ({ id, name }, type) =>
  change(send("PUT", exampleUrl(id), { type }), ["Moved ", named(name), " to ", named(type), "."]);

export async function moveExample(example) {
  const question = { title: ["Move ", named(example.name)], text: "A new name makes a new type." };
  const name = await askFor("To the type", nameField(), { ...question, action: "Move" });
  if (name !== null) await moveTo(example, spelled(name));
}
