// @ts-check
// Starts the page's binary, and reports a failure to load it.

if (typeof WebAssembly === "object") {
  /** @type {HTMLElement} */ (document.getElementById("needs")).hidden = true;
  import(new URL("page.js", location.href).href).then((glue) => glue.default()).catch((/** @type {Error} */ error) => {
    const message = Object.assign(document.createElement("p"), { className: "warning", role: "alert" });
    message.textContent = `The page could not be loaded (${error.message}). Check the connection, and reload.`;
    document.querySelector("main")?.prepend(message);
  });
}
