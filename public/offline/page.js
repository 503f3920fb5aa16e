// Runs first in the offline copy. On a page from file://, WebKit lets a worker read no File or Blob, though the page
// can. There, the page reads each file whole and posts its bytes instead, which offline/worker.js takes for the file.
function canWorkerRead() {
  const source = "postMessage(new FileReaderSync().readAsText(new Blob(['text'])))";
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  return new Promise((resolve) => {
    worker.onmessage = () => resolve(true);
    worker.onerror = (event) => {
      event.preventDefault();
      resolve(false);
    };
  }).finally(() => worker.terminate());
}

const workerCanRead = canWorkerRead();

window.Worker = class extends Worker {
  // Messages keep their order, however long a file takes to read.
  #lastPost = Promise.resolve();

  postMessage([message, ...files]) {
    this.#lastPost = this.#lastPost.then(async () => {
      if (await workerCanRead) return super.postMessage([message, ...files]);
      const parts = [];
      // A file that can't be read goes as it is, for the worker to report.
      for (const file of files) parts.push(await file.arrayBuffer().catch(() => file));
      const buffers = parts.filter((part) => part instanceof ArrayBuffer);
      super.postMessage([message, ...parts], buffers);
    });
  }
};
