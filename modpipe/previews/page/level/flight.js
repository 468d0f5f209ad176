// Moving the eye through a level: by hand, or in a glide to another place.

import { clamp } from "page/dom.js";
import { axes, between } from "page/level/camera.js";
import { prefersCalm } from "page/level/settings.js";
import { add, scale, UP } from "page/level/vectors.js";

/** @import { Pose } from "page/level/camera.js" */

const METRES_A_SECOND = 7;
export const GLIDE_MS = 500;

export class Flight {
  /** @type {{ from: Pose, start: number } | null} */
  #glide = null;

  /** @param {Pose} pose @param {number} metre */
  constructor(pose, metre) {
    /** Where the eye is, or will be once it has glided there. */
    this.pose = pose;
    this.metre = metre;
  }

  get gliding() {
    return Boolean(this.#glide);
  }

  /** Where the eye is just now. */
  now() {
    const share = this.#glide ? (performance.now() - this.#glide.start) / GLIDE_MS : 1;
    if (share >= 1) this.#glide = null;
    return this.#glide ? between(this.#glide.from, this.pose, share * share * (3 - 2 * share)) : this.pose;
  }

  /** @param {Pose} pose */
  glideTo(pose) {
    this.#glide = prefersCalm() ? null : { from: this.now(), start: performance.now() };
    this.pose = pose;
  }

  /**
   * In degrees. A start that is banked levels out as one turns.
   * @param {number} right
   * @param {number} down
   */
  turn(right, down) {
    const { position, yaw, pitch, roll } = this.pose;
    const levelled = roll - clamp(roll, -2 * Math.hypot(right, down), 2 * Math.hypot(right, down));
    this.pose = { position, yaw: yaw - right, pitch: clamp(pitch - down, -89.9, 89.9), roll: levelled };
  }

  /** In seconds at the usual speed. @param {number} right @param {number} up @param {number} forward */
  move(right, up, forward) {
    const axis = axes(this.pose);
    const step = add(add(scale(UP, up), axis.right, right), axis.forward, forward);
    this.pose = { ...this.pose, position: add(this.pose.position, step, METRES_A_SECOND * this.metre) };
  }
}
