// The server's state, polled, and the list of types, which follows it.

import { coalesced, get } from "./api.js";

const POLL_MS = 1000;
const watchers = [];

export const status = { online: true, problems: [] };
/** By name: {type, examples, rules}. */
export const types = new Map();

export const waiting = () => status.review + status.unknown + status.checks;

/** Calls `watcher(changed, before)` after each poll. `changed("queue", "model")` says if either did. */
export const watch = (watcher) => watchers.push(watcher);

export const poll = coalesced(async () => {
  const before = { ...status };
  try {
    const fresh = await get("/api/status");
    if (fresh.model !== status.model) await loadTypes().catch((error) => excuse(fresh, error));
    Object.assign(status, fresh, { online: true });
  } catch (error) {
    Object.assign(status, { online: error.status > 0, problems: error.status > 0 ? [error.message] : [] });
  }
  const recovered = status.online && !before.online;
  const changed = (...keys) => recovered || keys.some((key) => status[key] !== before[key]);
  for (const watcher of watchers) watcher(changed, before);
});

async function loadTypes() {
  const listed = await get("/api/types");
  types.clear();
  for (const entry of listed) types.set(entry.type, entry);
}

/** Keeps the model's old mark, so that the next poll asks for the types again. */
function excuse(fresh, error) {
  fresh.model = status.model;
  if (!fresh.problems.length) fresh.problems = [error.message];
}

export async function keepPolling() {
  await poll().finally(() => setTimeout(keepPolling, POLL_MS));
}

export const folded = (text) => text.normalize("NFC").trim().toLowerCase();

/** The type that a typed name means, whatever its case, if there is one. */
export function existing(name) {
  return types.has(name.trim())
    ? name.trim()
    : [...types.keys()].find((type) => folded(type) === folded(name));
}

export const spelled = (name) => existing(name) ?? name.trim();
