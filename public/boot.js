// Starts the page's WebAssembly. In the offline copy, the addresses are data: URLs that are already filled in.
const addresses = document.getElementById("boot").dataset;
const absolute = (address) => new URL(address, location.href).href;

// Trunk puts a hash in the page's file names but not in the worker's, and a cached worker must not meet a newer page.
const version = `?v=${addresses.wasm.match(/-(\w+)_bg/)?.[1]}`;
addresses.workerScript ??= absolute(`worker.js${version}`);
addresses.workerWasm ??= absolute(`worker_bg.wasm${version}`);

const placeholder = document.getElementById("starting");
placeholder.textContent = "Starting Jobscope…";
try {
  const page = await import(absolute(addresses.script));
  await page.default({ module_or_path: absolute(addresses.wasm) });
} catch (error) {
  placeholder.textContent =
    typeof WebAssembly === "undefined" || error instanceof WebAssembly.CompileError
      ? "Jobscope needs WebAssembly with SIMD, which this browser lacks or has turned off."
      : "Jobscope could not be loaded. Check the connection, and reload the page.";
}
