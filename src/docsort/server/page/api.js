// Talking to the server. A failure is an Error that is fit to show, with the HTTP `status` (0: no answer).

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const failure = (message, status) => Object.assign(new Error(message), { status });

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw failure("docsort cannot be reached.", 0);
  });
  if (response.ok) return response;
  if (response.status === 401) location.assign("/sign-in");
  if (response.status === 429) {
    await pause(Number(response.headers.get("Retry-After")) || 1);
    return request(path, options);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw failure(
    typeof detail === "string" ? detail : `docsort answered ${response.status}.`,
    response.status,
  );
}

export async function send(method, path, body, options = {}) {
  const json = body && !(body instanceof FormData);
  const encoded = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : {};
  const response = await request(path, { method, body, ...encoded, ...options });
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => send("GET", query ? `${path}?${new URLSearchParams(query)}` : path);

export const reviewUrl = (id) => `/api/reviews/${encodeURIComponent(id)}`;
export const exampleUrl = (id) => `/api/examples/${encodeURIComponent(id)}`;

/** Somebody else dealt with it first. */
export const isGone = (error) => error.status === 404 || error.status === 409;

/** A decoded image, which holds its own pixels: the server forbids caching, and no blob URL is left over. */
export async function picture(path, alt, signal) {
  const response = await request(path, { signal });
  const image = Object.assign(new Image(), { alt, draggable: false });
  image.src = URL.createObjectURL(await response.blob());
  try {
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () => reject(failure("The picture is damaged.", 422));
    });
    // Decoding ahead only saves time, and browsers refuse it when memory is short.
    image.decode().catch(() => {});
    return image;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** Runs one at a time. Any number of calls during a run lead to one more run. */
export function coalesced(task) {
  let running = Promise.resolve();
  let next = null;
  return () => {
    next ??= running.then(() => {
      next = null;
      return task();
    });
    running = next.catch(() => {});
    return next;
  };
}

let unsaved = 0;

/** Warns before the tab is closed while `work` is under way. */
export function protect(work) {
  unsaved += 1;
  return work.finally(() => (unsaved -= 1));
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
