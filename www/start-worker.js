// @ts-check
// Starts the worker that it is named after. A failure to load is raised as an error, which is the
// only thing that the page can hear.

/** @param {unknown} error */
function raise(error) {
  setTimeout(() => {
    throw error;
  });
}

// The first message is the page's compiled module.
self.onmessage = ({ data }) => {
  if (self.name === "assembler") {
    importScripts("assembler.js");
    // @ts-expect-error: the script above declares it.
    wasm_bindgen({ module_or_path: "assembler_bg.wasm" }).catch(raise);
  } else {
    import(new URL("page.js", location.href).href).then((glue) => glue.default({ module_or_path: data }), raise);
  }
};
self.addEventListener("unhandledrejection", (event) => raise(event.reason));
