// Runs first in the offline copy's worker. Gives bytes from offline/page.js what src/worker/file.rs uses of a File.
class FileInMemory {
  constructor(bytes) {
    this.bytes = bytes;
    this.size = bytes.length;
  }

  slice(start, end) {
    return new FileInMemory(this.bytes.subarray(start, end));
  }

  async arrayBuffer() {
    return this.bytes.slice().buffer;
  }

  stream() {
    let rest = this.bytes;
    return new ReadableStream({
      pull(controller) {
        if (rest.length === 0) return controller.close();
        const chunk = rest.subarray(0, 2 ** 21);
        rest = rest.subarray(chunk.length);
        controller.enqueue(chunk);
      },
    });
  }
}

self.FileReaderSync = class extends FileReaderSync {
  readAsArrayBuffer(file) {
    return file instanceof FileInMemory ? file.bytes.slice().buffer : super.readAsArrayBuffer(file);
  }
};

// The worker's own listener comes after this one, and gets the same array.
addEventListener("message", ({ data }) => {
  for (const [index, part] of data.entries()) {
    if (part instanceof ArrayBuffer) data[index] = new FileInMemory(new Uint8Array(part));
  }
});
