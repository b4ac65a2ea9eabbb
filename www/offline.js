// @ts-check
// Installs the service worker, and reloads when it has something new to give.

/** How long to wait for a first result before fetching the rest of the site for offline use. */
const IDLE_MS = 3000;

/** @returns {boolean} */
function isMeasuring() {
  return document.body.hasAttribute("data-measuring");
}

/** @param {() => void} action */
function whenNotMeasuring(action) {
  if (isMeasuring()) {
    setTimeout(() => whenNotMeasuring(action), 1000);
  } else {
    action();
  }
}

/** @param {"saving" | "ready" | "failed"} status */
function showStatus(status) {
  /** @type {HTMLElement} */ (document.getElementById("offline")).textContent = {
    saving: "Saving a copy for offline use…",
    ready: "Ready to work offline.",
    failed: "Not saved for offline use: the connection failed, or storage is full or blocked.",
  }[status];
}

/** @param {ServiceWorkerContainer} workers */
function installServiceWorker(workers) {
  let hadOne = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    if (hadOne) {
      // A new deployment has taken the old one's place.
      whenNotMeasuring(() => location.reload());
    } else if (!crossOriginIsolated && !isMeasuring()) {
      // Only a page that it serves gets its headers, and with them a fine clock.
      location.reload();
    }
    hadOne = true;
  });
  workers.register("service-worker.js").catch(() => {});

  workers.addEventListener("message", (event) => showStatus(event.data));
  const fill = async () => {
    const { active } = await workers.ready;
    whenNotMeasuring(() => active?.postMessage("fill"));
  };
  setTimeout(fill, IDLE_MS);
  addEventListener("online", fill);
  new MutationObserver(() => isMeasuring() || setTimeout(fill, 1000)).observe(document.body, {
    attributeFilter: ["data-measuring"],
  });
}

// Our own server sends the headers itself, and what it serves changes from one start to the next.
if (navigator.serviceWorker && !document.querySelector("meta[name=lanebench-server]")) {
  installServiceWorker(navigator.serviceWorker);
}
