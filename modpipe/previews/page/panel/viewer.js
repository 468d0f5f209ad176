// The canvas: zoom, pan, tiling and the divider between the stock and its replacement.

import { byId, clamp, onResize } from "page/dom.js";

const ZOOMS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const PADDING = 12;
const WHEEL_NOTCH = 60;
const MIDDLE = 0.5;

/**
 * The pictures of one frame.
 * @typedef {object} Layers
 * @property {FrameInfo} frame
 * @property {HTMLImageElement | null} [image]
 * @property {HTMLImageElement | null} glow
 * @property {HTMLImageElement | null} [halo] The light that bloom adds.
 * @property {number} light Below 1, it dims all but the glow.
 * @property {string} [emissive] The encoding in which to show the glow alone.
 * @property {boolean} [isDraft] Whether `image` only stands in for one that is slow to make.
 * @property {boolean} failed
 */

/** @typedef {{ after: Layers, before?: Layers, frames: FrameInfo[], tiles: number }} Scene */

export class Viewer {
  #canvas = byId("canvas", HTMLCanvasElement);
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  /** @type {Scene | null} */
  #scene = null;
  /** Screen pixels for each of the texture's. Null fits it to the canvas. @type {number | null} */
  #zoom = null;
  #pan = { x: 0, y: 0 };
  #split = MIDDLE;
  #wheel = 0;

  constructor() {
    onDrag(this.#canvas, (_, dx, dy) => {
      this.#pan = { x: this.#pan.x + dx * devicePixelRatio, y: this.#pan.y + dy * devicePixelRatio };
      this.#draw();
    });
    onDrag(byId("divider"), (event) => {
      const box = this.#canvas.getBoundingClientRect();
      this.#splitAt((event.clientX - box.left) / box.width);
    });
    byId("grip").onkeydown = (event) => {
      const step = { ArrowLeft: -0.05, ArrowRight: 0.05, Home: -1, End: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.#splitAt(this.#split + step);
    };
    this.#canvas.onwheel = (event) => this.#turnWheel(event);
    this.#canvas.ondblclick = () => this.fit();
    onResize(byId("stage"), () => this.#draw());
  }

  /** @param {Scene | null} scene */
  show(scene) {
    this.#scene = scene;
    this.#draw();
  }

  /** Swaps the picture, and returns true, if this file is in view. @param {string} file @param {HTMLImageElement} image */
  repaint(file, image) {
    const scene = this.#scene;
    if (scene?.after.frame.name !== file) return false;
    this.show({ ...scene, after: { ...scene.after, image } });
    return true;
  }

  /** Each texture starts whole, and with both sides in view. */
  reset() {
    this.#split = MIDDLE;
    this.fit();
  }

  fit() {
    this.#zoom = null;
    this.#pan = { x: 0, y: 0 };
    this.#draw();
  }

  /** One step in (1) or out (-1), keeping still the point that lies `about` the middle. @param {number} direction */
  stepZoom(direction, about = { x: 0, y: 0 }) {
    if (!this.#scene) return;
    const old = this.#scale(this.#scene);
    const zoom = (direction > 0 ? ZOOMS.find((z) => z > old) : ZOOMS.findLast((z) => z < old)) ?? old;
    const { x, y } = this.#pan;
    this.#zoom = zoom;
    this.#pan = { x: about.x + ((x - about.x) * zoom) / old, y: about.y + ((y - about.y) * zoom) / old };
    this.#draw();
  }

  /** @param {number} share */
  #splitAt(share) {
    this.#split = clamp(share, 0, 1);
    this.#draw();
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    event.preventDefault();
    this.#wheel += event.deltaY; // A touchpad sends many small steps.
    if (Math.abs(this.#wheel) < WHEEL_NOTCH) return;
    this.stepZoom(-Math.sign(this.#wheel), {
      x: event.offsetX * devicePixelRatio - this.#canvas.width / 2,
      y: event.offsetY * devicePixelRatio - this.#canvas.height / 2,
    });
    this.#wheel = 0;
  }

  /** @param {Scene} scene */
  #scale(scene) {
    const [width, height] = measure(scene).bounds;
    /** @param {number} length */
    const room = (length) => Math.max(1, length - 2 * PADDING * devicePixelRatio) / scene.tiles;
    const fitting = Math.min(room(this.#canvas.width) / width, room(this.#canvas.height) / height);
    return this.#zoom ?? (fitting >= 2 ? Math.floor(fitting) : fitting); // Whole pixels stay square.
  }

  #draw() {
    const [canvas, scene] = [this.#canvas, this.#scene];
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio); // This also clears it.
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    byId("stage").classList.toggle("split", Boolean(scene?.before));
    byId("divider").style.left = `${this.#split * 100}%`;
    byId("grip").ariaValueNow = String(Math.round(this.#split * 100));
    byId("zoom").textContent = scene ? `${Math.round(this.#scale(scene) * 100)}%` : "Fit";
    if (!scene) return;
    const { before, after, tiles } = scene;
    const scale = this.#scale(scene);
    const [width, height] = measure(scene).size.map((side) => Math.max(1, Math.round(side * scale)));
    /** @param {number} side @param {number} length */
    const slack = (side, length) => Math.max(0, (side * tiles - length) / 2 + PADDING);
    const [dx, dy] = [slack(width, canvas.width), slack(height, canvas.height)];
    this.#pan = { x: clamp(this.#pan.x, -dx, dx), y: clamp(this.#pan.y, -dy, dy) };
    canvas.classList.toggle("movable", dx + dy > 1);
    const left = Math.round((canvas.width - width * tiles) / 2 + this.#pan.x);
    const top = Math.round((canvas.height - height * tiles) / 2 + this.#pan.y);
    const edge = before ? Math.round(this.#split * canvas.width) : 0;
    const tile = new DOMRect(left, top, width, height);
    if (before) paint(this.#context, before, tile, tiles, [0, edge]);
    paint(this.#context, after, tile, tiles, [edge, canvas.width]);
  }
}

/**
 * The current frame's size, and one that holds every frame. As in the game, a frame with fewer pixels than the
 * others is enlarged to match them.
 * @param {Scene} scene
 */
function measure({ after, frames }) {
  const finest = Math.max(...frames.map((frame) => frame.scale ?? 1));
  /** @param {FrameInfo} frame */
  const sizeOf = ({ width, height, scale = 1 }) => [(width * finest) / scale, (height * finest) / scale];
  const sizes = frames.map(sizeOf);
  return {
    size: sizeOf(after.frame),
    bounds: [0, 1].map((axis) => Math.max(...sizes.map((size) => size[axis]))),
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Layers} layers
 * @param {DOMRect} tile The top left one.
 * @param {number} tiles
 * @param {number[]} span From where to where across the canvas.
 */
function paint(
  context,
  { frame, image, glow, halo, light, emissive },
  { x, y, width, height },
  tiles,
  [from, to],
) {
  /** @param {HTMLImageElement} picture */
  const stamp = (picture) => {
    context.imageSmoothingEnabled = width < picture.naturalWidth || picture.naturalWidth < frame.width;
    context.imageSmoothingQuality = "high";
    for (let n = 0; n < tiles * tiles; n++) {
      context.drawImage(picture, x + (n % tiles) * width, y + Math.floor(n / tiles) * height, width, height);
    }
  };
  /** @param {string} colour @param {GlobalCompositeOperation} operation */
  const cover = (colour, operation) => {
    context.globalCompositeOperation = operation;
    context.fillStyle = colour;
    context.fillRect(x, y, width * tiles, height * tiles);
  };
  context.save();
  context.beginPath();
  context.rect(from, 0, to - from, context.canvas.height);
  context.clip();
  if (emissive) {
    if (glow) stamp(glow);
    if (emissive === "mask") cover("white", "source-atop");
    cover("black", "destination-over");
  } else if (image) {
    stamp(image);
    if (light < 1) cover(`rgb(0 0 0 / ${1 - light})`, "source-atop");
    context.globalCompositeOperation = "lighten";
    if (glow) stamp(glow);
    context.globalCompositeOperation = "lighter";
    if (halo) stamp(halo);
  }
  context.restore();
}

/** @param {HTMLElement} element @param {(event: PointerEvent, dx: number, dy: number) => void} move */
function onDrag(element, move) {
  element.addEventListener("pointerdown", (start) => {
    element.setPointerCapture(start.pointerId);
    let last = start;
    element.onpointermove = (event) => {
      move(event, event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
  });
  element.addEventListener("lostpointercapture", () => {
    element.onpointermove = null;
  });
}
