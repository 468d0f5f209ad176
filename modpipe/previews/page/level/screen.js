// The canvas: it keeps the picture of a level up to date, and loads what the picture needs.

import { onResize } from "page/dom.js";
import { Appearances } from "page/level/appearances.js";
import { findCreases } from "page/level/creases.js";
import { closeContext, hasGpu } from "page/level/gl.js";
import { Ink } from "page/level/ink.js";
import { Pacer } from "page/level/pacer.js";
import { Pictures } from "page/level/pictures.js";
import { Renderer } from "page/level/renderer.js";
import { planStrokes } from "page/level/strokes.js";

/** @import { GL } from "page/level/gl.js" */
/** @import { Moment } from "page/level/renderer.js" */
/** @import { Settings } from "page/level/settings.js" */
/** @import { Walk } from "page/level/walk.js" */

/**
 * @typedef {object} ScreenEvents
 * @property {() => void} beforeFrame
 * @property {() => void} afterFrame
 * @property {() => void} atRest Nothing has changed for a moment.
 */

const REST_MS = 150;
const LOADING_MS = 400; // between frames, while pictures arrive
const FLASH_MS = 700;
const FLASH = [1, 1, 1];
const MAX_INKED_TRIANGLES = 400_000;
const MAX_PIXELS = 3840 * 2160;
const DRAFT_PIXELS = 480 * 360;

export class Screen {
  /** @type {Walk | null} */
  walk = null;
  #level = "";
  /** @type {number[]} */
  #sides = [];
  /** The names of the scene's colormap, and of the one that was last asked for. */
  #colormap = { wanted: "", asked: "" };
  /** @type {Ink | null} */
  #ink = null;
  /** @type {Set<string>} */
  #inView = new Set();
  #drifts = false; // whether a liquid or a moving sky is in view
  #flash = { texture: "", until: 0 };
  #clock = { seconds: 0, readAt: performance.now() };
  #restTimer = 0;
  /** Without a GPU, the picture has fewer pixels for as long as it changes. */
  isDraft = false;

  /**
   * @param {GL} gl
   * @param {Source} source
   * @param {Settings} settings
   * @param {ScreenEvents} events
   * @param {AbortSignal} signal
   */
  constructor(gl, source, settings, events, signal) {
    this.gl = gl;
    this.source = source;
    this.settings = settings;
    this.events = events;
    this.canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    this.hasGpu = hasGpu(gl);
    this.renderer = new Renderer(gl, settings);
    this.pictures = new Pictures(gl, source, (completes) => {
      if (!completes) return this.pacer.later(LOADING_MS);
      this.change();
      this.pacer.hurry();
    });
    this.appearances = new Appearances(this.pictures, settings);
    this.pacer = new Pacer(gl, () => this.#draw());
    onResize(this.canvas, () => this.change(), signal);
    signal.addEventListener("abort", () => {
      clearTimeout(this.#restTimer);
      this.pacer.dispose();
      closeContext(gl);
    });
  }

  /** @param {Scene} scene @param {PageState} state */
  setScene(scene, state) {
    this.#level = state.at.level;
    this.#sides = scene.sides;
    this.#colormap.wanted = scene.colormap;
    this.appearances.update(scene, state);
    this.loadPictures();
    if (this.pictures.awaited.absent) this.pacer.later(LOADING_MS);
    else this.change();
  }

  /** @param {Walk | null} walk */
  setWalk(walk) {
    this.walk = walk;
    this.#ink?.dispose();
    this.#ink = null;
    if (walk) this.renderer.setGeometry(walk.geometry);
    this.change();
  }

  loadPictures() {
    this.pictures.want(this.#level, this.appearances.wishes(this.#inView), this.#sides);
    if (this.settings.shading !== "even") this.#loadColormap();
  }

  async #loadColormap() {
    const name = this.#colormap.wanted;
    if (name === this.#colormap.asked) return;
    this.#colormap.asked = name;
    const [packet] = name ? await this.source.packets(this.#level, [name]).catch(() => []) : [];
    if (name !== this.#colormap.asked) return;
    this.renderer.setColormap(packet && !packet.head.failure ? packet : null);
    this.change();
  }

  /** Call after any change to what is shown. */
  change() {
    clearTimeout(this.#restTimer);
    this.#restTimer = 0;
    this.isDraft = !this.hasGpu;
    this.pacer.change();
  }

  /** Lights up a texture's surfaces for a moment. @param {string} texture */
  flash(texture, delay = 0) {
    this.#flash = { texture, until: performance.now() + delay + FLASH_MS };
    this.change();
  }

  /** The surface at a point of the window. @param {number} clientX @param {number} clientY */
  hit(clientX, clientY) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const [x, y] = [(2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height];
    const isInside = Math.abs(x) <= 1 && Math.abs(y) <= 1;
    return this.walk && isInside ? this.renderer.pick(this.#moment(this.walk), x, y) : undefined;
  }

  /** The picture as a PNG file. @returns {Promise<Blob | null>} */
  photograph() {
    this.#flash.until = 0;
    this.isDraft = false;
    this.#draw(); // the browser clears the canvas once it has shown it
    return new Promise((resolve) => this.canvas.toBlob(resolve));
  }

  /** Returns the milliseconds until the picture changes by itself. */
  #draw() {
    const { walk, canvas, settings } = this;
    if (!walk || !canvas.clientWidth || !canvas.clientHeight) return Infinity;
    this.events.beforeFrame();
    const now = performance.now();
    if (!settings.paused) this.#clock.seconds += (now - this.#clock.readAt) / 1000;
    this.#clock.readAt = now;
    this.#fitCanvas();
    const moment = this.#moment(walk);
    this.renderer.draw(moment);
    if (walk.flight.gliding || now < this.#flash.until) this.change();
    else if (!this.pacer.changed) this.#restTimer ||= setTimeout(() => this.#rest(), REST_MS);
    this.events.afterFrame();
    return this.#untilNextFrame();
  }

  #untilNextFrame() {
    const { seconds } = this.#clock;
    if (this.settings.paused || this.settings.overview) return Infinity;
    return this.#drifts ? 0 : 1000 * (this.appearances.nextFrame(this.#inView, seconds) - seconds);
  }

  /** What is in view decides which pictures get sharp first, and whether anything needs animating. */
  #rest() {
    if (!this.walk) return;
    const hits = this.renderer.survey(this.#moment(this.walk));
    const moving = ["liquid", this.walk.geometry.head.sky.kind === "layers" && "sky"];
    this.#drifts = hits.some(({ batch }) => moving.includes(batch.finish));
    this.#inView = new Set(hits.map(({ texture }) => texture));
    this.loadPictures();
    if (this.isDraft && !this.pictures.awaited.absent) {
      this.isDraft = false;
      this.pacer.change();
    } else this.pacer.later(this.#untilNextFrame());
    this.events.atRest();
  }

  #fitCanvas() {
    const { canvas } = this;
    const scale = Math.min(
      devicePixelRatio,
      Math.sqrt((this.isDraft ? DRAFT_PIXELS : MAX_PIXELS) / canvas.clientWidth / canvas.clientHeight),
    );
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * scale));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }

  /** @param {Walk} walk @returns {Moment} */
  #moment(walk) {
    const { geometry } = walk;
    const { seconds } = this.#clock;
    const isInked =
      this.settings.cartoon && !this.settings.overview && geometry.corners <= 3 * MAX_INKED_TRIANGLES;
    if (isInked)
      this.#ink ??= new Ink(this.gl, planStrokes(findCreases(geometry), geometry.head.metre, this.#level));
    const left = (this.#flash.until - performance.now()) / FLASH_MS;
    const flash = left > 0 && left < 1 ? [...FLASH, 0.45 * Math.sin(Math.PI * left)] : null;
    /** @param {string} key */
    const appearance = (key) => {
      const plain = this.appearances.appearance(key, seconds);
      return flash && key === this.#flash.texture ? { ...plain, tint: flash } : plain;
    };
    return { camera: walk.camera(), seconds, appearance, ink: isInked ? this.#ink : null };
  }
}
