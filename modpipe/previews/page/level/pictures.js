// The pictures on the GPU. All get a small size first, and then as large a one as the budget allows.

import { upload } from "page/level/gl.js";

/** @import { GL } from "page/level/gl.js" */

/**
 * A picture that is wanted. `id` differs whenever its pixels on the GPU would.
 * @typedef {object} Wish
 * @property {string} id
 * @property {string} name The start of its packets' names, which end in a side.
 * @property {number} width
 * @property {number} height
 * @property {boolean} glows
 * @property {boolean} seeThrough
 * @property {"in view" | "elsewhere" | "spare"} need A spare one is there only for a quick swap.
 */

/**
 * @typedef {object} Picture
 * @property {WebGLTexture} colours
 * @property {WebGLTexture | null} glow
 * @property {WebGLTexture | null} holes Where it has the key colour.
 * @property {number} side
 * @property {number} bytes
 */

const BUDGET = 512 << 20;
const SMALL_SIDE = 256;
const SIDE_OUT_OF_VIEW = 1024;
const REQUESTS = 2;
const PICTURES_A_REQUEST = 64;
const PIXELS_A_REQUEST = 1 << 21; // of the files, since decoding them takes the time

/** @param {Wish} wish */
const longest = (wish) => Math.max(wish.width, wish.height);

/** With the mipmaps, and with room for holes. @type {(wish: Wish, side: number) => number} */
function bytesAt(wish, side) {
  const pixels = wish.width * wish.height * Math.min(1, side / longest(wish)) ** 2;
  return (pixels * (4 + 4 * Number(wish.glows) + Number(wish.seeThrough)) * 4) / 3;
}

/**
 * The side that all get first, and by id the larger sides that then fit the budget.
 * @param {Wish[]} wishes
 * @param {number[]} sides Those that can be had, rising.
 */
export function planSides(wishes, sides, budget = BUDGET) {
  /** @type {(group: Wish[], side: number) => number} */
  const cost = (group, side) => group.reduce((sum, wish) => sum + bytesAt(wish, side), 0);
  const small = sides.findLast((side) => side <= SMALL_SIDE && cost(wishes, side) <= budget / 3) ?? sides[0];
  /** @type {Map<string, number>} */
  const large = new Map();
  let room = budget - cost(wishes, small);
  /** @type {(need: Wish["need"], share: number, limit: number) => void} */
  const allot = (need, share, limit) => {
    const group = wishes.filter((wish) => wish.need === need && longest(wish) > small);
    const side = sides.findLast((side) => side > small && side <= limit && cost(group, side) <= room * share);
    if (!side) return;
    room -= cost(group, side);
    for (const wish of group) large.set(wish.id, fittingSide(wish, sides, side));
  };
  allot("in view", 0.8, Infinity);
  allot("elsewhere", 1, SIDE_OUT_OF_VIEW);
  return { small, large };
}

/**
 * The least side that shows the picture as well as `side` does.
 * @type {(wish: Wish, sides: number[], side: number) => number}
 */
const fittingSide = (wish, sides, side) => Math.min(side, sides.find((s) => s >= longest(wish)) ?? side);

/** How many of these, from the first, to ask for at once. @param {Wish[]} wishes */
function requestLength(wishes) {
  let pixels = 0;
  for (const [count, { width, height }] of wishes.entries()) {
    pixels += width * height;
    if (count === PICTURES_A_REQUEST || (count && pixels > PIXELS_A_REQUEST)) return count;
  }
  return wishes.length;
}

export class Pictures {
  /** @type {Map<string, Picture>} */
  #small = new Map();
  /** @type {Map<string, Picture>} */
  #large = new Map();
  /** The ids that are on their way. @type {Set<string>} */
  #coming = new Set();
  /** @type {Set<string>} */
  failed = new Set();
  /** @type {Wish[]} */
  #wishes = [];
  #sides = [SMALL_SIDE];
  #plan = planSides([], this.#sides);
  #level = "";
  #requests = { small: 0, large: 0 };

  /**
   * @param {GL} gl
   * @param {Source} source
   * @param {(completes: boolean) => void} onChange Told when the last absent one has come.
   */
  constructor(gl, source, onChange) {
    this.gl = gl;
    this.source = source;
    this.onChange = onChange;
  }

  /** @param {string} id */
  get(id) {
    return this.#large.get(id) ?? this.#small.get(id);
  }

  /** How many of the pictures that are shown have yet to arrive at all, and how many to get sharper. */
  get awaited() {
    const shown = (/** @type {Wish} */ wish) => wish.need !== "spare";
    return { absent: this.#absent().filter(shown).length, blurred: this.#blurred().length };
  }

  /** @param {string} level @param {Wish[]} wishes The most urgent first. @param {number[]} sides */
  want(level, wishes, sides) {
    const largest = this.gl.getParameter(this.gl.MAX_TEXTURE_SIZE) ?? Infinity;
    this.#level = level;
    this.#wishes = wishes;
    this.#sides = sides.filter((side) => side <= largest);
    this.#plan = planSides(wishes, this.#sides);
    this.#advance();
  }

  #absent() {
    return this.#wishes.filter(({ id }) => !this.#small.has(id) && !this.failed.has(id));
  }

  #blurred() {
    return this.#wishes.filter(
      ({ id }) => (this.get(id)?.side ?? 0) < (this.#plan.large.get(id) ?? 0) && !this.failed.has(id),
    );
  }

  /** Large pictures come one at a time, so that a saved file never has to wait in line. */
  #advance() {
    const absent = this.#absent();
    const waiting = absent.filter(({ id }) => !this.#coming.has(id));
    while (waiting.length && this.#requests.small < REQUESTS) {
      this.#load("small", waiting.splice(0, requestLength(waiting)));
    }
    if (absent.some(({ need }) => need !== "spare")) return;
    // Until now, the old pictures have stood in for the new.
    const wanted = new Set(this.#wishes.map(({ id }) => id));
    for (const kept of [this.#small, this.#large]) {
      for (const id of kept.keys()) if (!wanted.has(id)) this.#drop(kept, id);
    }
    if (!this.#requests.large) this.#load("large", this.#blurred().slice(0, 1));
  }

  /** @param {"small" | "large"} size @param {Wish[]} wishes */
  async #load(size, wishes) {
    if (!wishes.length) return;
    const sides = wishes.map((wish) =>
      fittingSide(wish, this.#sides, (size === "large" && this.#plan.large.get(wish.id)) || this.#plan.small),
    );
    const kept = size === "small" ? this.#small : this.#large;
    this.#requests[size]++;
    if (size === "small") for (const { id } of wishes) this.#coming.add(id);
    const names = wishes.map((wish, n) => `${wish.name}-${sides[n]}`);
    const packets = await this.source.packets(this.#level, names).catch(() => []);
    this.#requests[size]--;
    if (this.gl.isContextLost()) return;
    const { absent } = this.awaited;
    for (const [n, wish] of wishes.entries()) {
      this.#coming.delete(wish.id);
      if (!packets[n] || packets[n].head.failure) {
        this.failed.add(wish.id);
        continue;
      }
      this.#drop(kept, wish.id);
      this.#makeRoom(bytesAt(wish, sides[n]));
      kept.set(wish.id, this.#upload(wish, sides[n], packets[n]));
    }
    this.#advance();
    this.onChange(absent > 0 && !this.awaited.absent);
  }

  /** A picture that is larger than planned stays until its room is needed. @param {number} bytes */
  #makeRoom(bytes) {
    let used = [...this.#small.values(), ...this.#large.values()].reduce((sum, p) => sum + p.bytes, bytes);
    for (const [id, picture] of this.#large) {
      if (used <= BUDGET) return;
      if (picture.side <= (this.#plan.large.get(id) ?? 0)) continue;
      used -= picture.bytes;
      this.#drop(this.#large, id);
    }
  }

  /** @param {Wish} wish @param {number} side @param {Packet} packet @returns {Picture} */
  #upload(wish, side, { head, body }) {
    /** @type {{ width: number, height: number, glow: boolean, holes: boolean }} */
    const { width, height, glow, holes } = head;
    const plane = 4 * width * height;
    /** @type {(start: number, options: { grey?: boolean, premultiply?: boolean }) => WebGLTexture} */
    const texture = (start, options) =>
      upload(this.gl, width, height, body.subarray(start), { mipmaps: true, ...options });
    return {
      colours: texture(0, { premultiply: wish.seeThrough }),
      glow: glow ? texture(plane, { premultiply: true }) : null,
      holes: holes && wish.seeThrough ? texture(glow ? 2 * plane : plane, { grey: true }) : null,
      side,
      bytes: bytesAt(wish, side),
    };
  }

  /** @param {Map<string, Picture>} kept @param {string} id */
  #drop(kept, id) {
    const picture = kept.get(id);
    if (!picture) return;
    for (const texture of [picture.colours, picture.glow, picture.holes]) this.gl.deleteTexture(texture);
    kept.delete(id);
  }
}
