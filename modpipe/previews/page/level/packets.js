// Reading the packets of `previews/level/packets.py`, from the program or from a saved page.

/** Packets lie end to end. Each has two lengths, a head of JSON and a body. @param {ArrayBuffer} data */
export function readPackets(data) {
  /** @type {Packet[]} */
  const packets = [];
  for (let at = 0; at < data.byteLength; ) {
    const [headBytes, bodyBytes] = new Uint32Array(data, at, 2);
    const head = JSON.parse(new TextDecoder().decode(new Uint8Array(data, at + 8, headBytes)));
    packets.push({ head, body: new Uint8Array(data, at + 8 + headBytes, bodyBytes) });
    at += 8 + headBytes + bodyBytes;
  }
  return packets;
}

/**
 * A page from disk may neither fetch a file nor give an image to WebGL, but it may run a script. So each packet
 * is a script that leaves its compressed bytes on its own element.
 * @param {string} name
 */
export async function loadSavedPacket(name) {
  const src = `modpipe-preview/levels/${name}.js`;
  const script = document.createElement("script");
  await new Promise((resolve, reject) => {
    document.head.append(Object.assign(script, { src, onload: resolve, onerror: reject }));
  }).finally(() => script.remove());
  const text = atob(script.dataset.packet ?? "");
  const bytes = new Uint8Array(text.length).map((_, n) => text.charCodeAt(n));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const [packet] = readPackets(await new Response(stream).arrayBuffer());
  return packet.head.webp ? unsqueezed(packet) : packet;
}

/** Undoes `squeezed` of `previews/level/pixels.py`. @param {Packet} packet @returns {Promise<Packet>} */
async function unsqueezed({ head, body }) {
  const { width, height } = head;
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  const parts = [];
  let at = 0;
  for (const length of head.webp) {
    context.drawImage(await createImageBitmap(new Blob([body.slice(at, at + length)])), 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    at += length;
    for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = body[at++];
    parts.push(data);
  }
  return { head, body: new Uint8Array(await new Blob([...parts, body.slice(at)]).arrayBuffer()) };
}
