// Starts the page's WebAssembly. In the offline copy, the addresses are data: URLs that are already filled in.
const boot = document.getElementById("boot");
const addresses = boot.dataset;
const absolute = (address) => new URL(address, location.href).href;

// Trunk puts a hash in the page's file names but not in the worker's, and a cached worker must not meet a newer page.
const version = `?v=${addresses.wasm.match(/-(\w+)_bg/)?.[1]}`;
addresses.workerScript ??= absolute(`worker.js${version}`);
addresses.workerWasm ??= absolute(`worker_bg.wasm${version}`);

const placeholder = document.getElementById("starting");
placeholder.textContent = "Starting Jobscope…";

// What is chosen, dropped or pasted before the page has started waits here. src/ui/arrival.rs takes it over.
boot.arrivals = [];
const started = new AbortController();
const listen = (type, handle) => addEventListener(type, handle, { signal: started.signal });
function keep(arrival) {
  boot.arrivals.push({ entries: [], text: "", ...arrival });
  placeholder.textContent = "Starting Jobscope… What you gave it will open in a moment.";
}
function keepTransfer(event) {
  event.preventDefault();
  // The browser empties it when the event is over.
  const data = event.dataTransfer ?? event.clipboardData;
  const entries = [...data.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  keep({ entries, files: [...data.files], text: data.getData("text/plain") });
}
listen("change", ({ target }) => {
  keep({ files: [...target.files] });
  target.value = "";
});
listen("dragover", (event) => event.preventDefault());
listen("drop", keepTransfer);
listen("paste", keepTransfer);

try {
  const page = await import(absolute(addresses.script));
  await page.default({ module_or_path: absolute(addresses.wasm) });
} catch (error) {
  placeholder.textContent =
    typeof WebAssembly === "undefined" || error instanceof WebAssembly.CompileError
      ? "Jobscope needs WebAssembly with SIMD, which this browser lacks or has turned off."
      : "Jobscope could not be loaded. Check the connection, and reload the page.";
}
started.abort();
