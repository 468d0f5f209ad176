// Decides when to draw: at once after a change, and otherwise only as often as the GPU can easily afford.

/** @import { GL } from "page/level/gl.js" */

const SLOW_FRAME_MS = 60;
const RESTS_AFTER_SLOW_FRAME = 2;

export class Pacer {
  #request = 0;
  #timer = 0;
  /** Whether a frame has been asked for. */
  changed = false;
  /** The last frame, while the GPU is still at it. @type {{ fence: WebGLSync, start: number } | null} */
  #working = null;
  #restedAt = 0;
  #dueAt = Infinity;

  /**
   * @param {GL} gl
   * @param {() => number} draw Returns the milliseconds until the picture changes by itself.
   */
  constructor(gl, draw) {
    this.gl = gl;
    this.draw = draw;
  }

  /** Asks for a frame, as soon as can be. */
  change() {
    this.changed = true;
    this.#wake();
  }

  /** Draws what is due without waiting for the screen's next refresh, which can then show it already. */
  hurry() {
    if (this.#request <= 0) return;
    cancelAnimationFrame(this.#request);
    this.#tick();
  }

  /** Asks for a frame after this time, or later if the GPU is slow. @param {number} milliseconds */
  later(milliseconds) {
    this.#dueAt = Math.min(this.#dueAt, performance.now() + milliseconds);
    this.#wake();
  }

  dispose() {
    cancelAnimationFrame(this.#request);
    clearTimeout(this.#timer);
    this.#request = -1;
  }

  #wake() {
    this.#request ||= requestAnimationFrame(() => this.#tick());
  }

  #tick() {
    const [{ gl }, now] = [this, performance.now()];
    this.#request = 0;
    clearTimeout(this.#timer);
    if (this.#working && gl.getSyncParameter(this.#working.fence, gl.SYNC_STATUS) !== gl.UNSIGNALED) {
      const took = now - this.#working.start;
      this.#restedAt = took > SLOW_FRAME_MS ? now + Math.min(1000, RESTS_AFTER_SLOW_FRAME * took) : 0;
      gl.deleteSync(this.#working.fence);
      this.#working = null;
    }
    const wait = Math.max(this.#dueAt, this.#restedAt) - now;
    if (this.changed || (!this.#working && wait <= 0)) {
      this.changed = false;
      this.#dueAt = Infinity;
      this.later(this.draw());
      gl.deleteSync(this.#working?.fence ?? null);
      const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
      this.#working = fence && { fence, start: now };
    } else if (this.#working) this.#wake();
    else if (wait < Infinity) this.#timer = setTimeout(() => this.#wake(), wait);
  }
}
