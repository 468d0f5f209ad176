const KEPT_PIXELS = 1 << 26;
const MIN_PIXELS = 1 << 17; // A tiny picture counts as this many, which bounds their number too.

/** Keeps the pictures that were used last, so that an animation plays without loading them again. */
export class ImageCache {
  /** By address, with the one used last at the end. @type {Map<string, HTMLImageElement>} */
  #images = new Map();

  /** @param {string} src */
  has(src) {
    return this.#images.has(src);
  }

  /** Null if it cannot be loaded. @param {string} src */
  async load(src) {
    const image = this.#images.get(src) ?? Object.assign(new Image(), { src });
    this.#images.delete(src);
    if (!image.complete) {
      await new Promise((done) => {
        for (const outcome of ["load", "error"]) image.addEventListener(outcome, done);
      });
    }
    if (!image.naturalWidth) return null;
    this.#images.set(src, image);
    let pixels = 0;
    for (const [address, kept] of [...this.#images].reverse()) {
      pixels += Math.max(kept.naturalWidth * kept.naturalHeight, MIN_PIXELS);
      if (pixels > KEPT_PIXELS) this.#images.delete(address);
    }
    return image;
  }
}
