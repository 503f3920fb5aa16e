// Runs before the worker's script, and tells the page's probe how much memory the worker has taken.
{
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (...given) => {
    const made = await instantiate(...given);
    const channel = new BroadcastChannel("memory");
    channel.onmessage = () => channel.postMessage(made.instance.exports.memory.buffer.byteLength);
    return made;
  };
}
