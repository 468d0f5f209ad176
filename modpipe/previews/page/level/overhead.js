// The level from above. Ceilings face away from there, so they are not drawn.

import { clamp } from "page/dom.js";

/** @import { Camera } from "page/level/camera.js" */
/** @import { Geometry } from "page/level/geometry.js" */
/** @import { Settings } from "page/level/settings.js" */
/** @import { Vector } from "page/level/vectors.js" */

const SLOPE = 0.3; // narrow enough for a plan, and wide enough to show walls
const MARGIN = 1.15;

export class Overhead {
  /**
   * It starts with the whole level in view.
   * @param {Geometry} geometry
   * @param {Settings} settings
   * @param {number} aspect
   */
  constructor({ head, size }, settings, aspect) {
    this.settings = settings;
    const [low, high] = head.bounds;
    this.bottom = low[1];
    this.top = high[1];
    this.metre = head.metre;
    this.size = size;
    this.x = (low[0] + high[0]) / 2;
    this.z = (low[2] + high[2]) / 2;
    /** How far the eye is above the cut. */
    this.height = (MARGIN * Math.max((high[0] - low[0]) / aspect, high[2] - low[2], this.metre)) / 2 / SLOPE;
  }

  /** @returns {Camera} */
  get camera() {
    const depth = (this.top - this.bottom + this.metre) * (1 - this.settings.cut);
    return {
      pose: { position: [this.x, this.bottom + depth + this.height, this.z], yaw: 90, pitch: -90, roll: 0 },
      lens: { slope: SLOPE, stretch: 1, near: this.height, far: this.height + depth + this.metre },
    };
  }

  /** Moves by shares of the view's height. @param {number} right @param {number} down */
  pan(right, down) {
    const { near, far } = this.camera.lens;
    this.x += right * SLOPE * (near + far);
    this.z += down * SLOPE * (near + far);
  }

  /**
   * Keeps still the point that lies so far from the view's middle.
   * @type {(times: number, right: number, down: number) => void}
   */
  zoom(times, right, down) {
    this.pan(right, down);
    this.height = clamp(this.height / times, this.metre, (4 * this.size) / SLOPE);
    this.pan(-right, -down);
  }

  /** How far from the view's middle a point is shown, in shares of its height. @param {Vector} point */
  place([x, y, z]) {
    const span = 2 * SLOPE * Math.max(this.camera.pose.position[1] - y, this.height);
    return [(x - this.x) / span, (z - this.z) / span];
  }
}
