// @ts-check
/// <reference lib="webworker" />
// Keeps the site for offline use, and adds the headers that a static host does not send.
// The build fills in the first two constants.

/** @type {string} */
const BUILD = "unstamped";
/** @type {string[]} */
const FILES = [/* files */];

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const SCOPE = worker.registration.scope;
/** Several copies of the site may share an origin. */
const PREFIX = `lanebench ${SCOPE} `;

/**
 * @param {string} file
 * @returns {Promise<Response>}
 */
async function cachedOrFetched(file) {
  // With storage blocked or full, the site still works online.
  const cache = await caches.open(PREFIX + BUILD).catch(() => undefined);
  const cached = await cache?.match(SCOPE + file);
  if (cached) {
    return cached;
  }
  const response = await fetch(SCOPE + file, { cache: "no-cache" });
  if (response.ok) {
    await cache?.put(SCOPE + file, response.clone()).catch(() => {});
  }
  return response;
}

/** @returns {Promise<void>} */
async function fill() {
  const responses = await Promise.all(FILES.map(cachedOrFetched));
  if (!responses.every((response) => response.ok)) {
    throw new Error("a file is missing");
  }
}

/** @returns {Promise<boolean>} */
async function isWhole() {
  const kept = await (await caches.open(PREFIX + BUILD)).keys();
  return kept.length === FILES.length;
}

/**
 * Tells a page whether the site works offline, and makes it so if it does not yet.
 * @param {{postMessage: (status: string) => void} | null} page
 * @returns {Promise<void>}
 */
async function fillAndTell(page) {
  try {
    if (!(await isWhole())) {
      page?.postMessage("saving");
      await fill();
    }
    page?.postMessage((await isWhole()) ? "ready" : "failed");
  } catch {
    page?.postMessage("failed");
  }
}

/**
 * @param {Response} response
 * @returns {Response}
 */
function isolated(response) {
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, headers });
}

worker.addEventListener("install", (event) => {
  // A first visit must not wait for the whole site. A new deployment takes over only once it is whole.
  const ready = worker.registration.active ? fill() : Promise.resolve();
  event.waitUntil(ready.then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => {
  const removeOthers = async () => {
    const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== PREFIX + BUILD);
    await Promise.all(others.map((name) => caches.delete(name)));
  };
  event.waitUntil(removeOthers().catch(() => {}).then(() => worker.clients.claim()));
});

worker.addEventListener("message", (event) => event.waitUntil(fillAndTell(event.source)));

worker.addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  const file = address.slice(SCOPE.length) || "index.html";
  if (event.request.method !== "GET" || !address.startsWith(SCOPE) || !FILES.includes(file)) {
    return;
  }
  event.respondWith(cachedOrFetched(file).then(isolated));
});
