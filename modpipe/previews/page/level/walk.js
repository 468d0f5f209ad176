// One level, and where the eye is in it: flying through it, or above it in the overview.

import { formatPose, parsePose } from "page/level/camera.js";
import { Flight } from "page/level/flight.js";
import { Overhead } from "page/level/overhead.js";
import { playerCamera, standingAt, start, viewOfTexture } from "page/level/viewpoints.js";

/** @import { Steered } from "page/level/controls.js" */
/** @import { Geometry } from "page/level/geometry.js" */
/** @import { Settings } from "page/level/settings.js" */
/** @import { Vector } from "page/level/vectors.js" */

const DEGREES_A_DRAG = 140; // for a drag as long as the view is high
const DEGREES_A_SECOND = 120;
const SECONDS_A_NOTCH = 0.2;
const ZOOM_A_NOTCH = 1.25;

/** @implements {Steered} */
export class Walk {
  #shown = { texture: "", place: 0 };
  /** @type {Overhead | undefined} */
  #overhead;

  /** @param {Geometry} geometry @param {Settings} settings @param {() => number} aspect */
  constructor(geometry, settings, aspect) {
    this.geometry = geometry;
    this.settings = settings;
    this.flight = new Flight(start(geometry), geometry.head.metre);
    this.aspect = aspect;
  }

  /** It is fitted to the view when it is first shown, since a panel may have narrowed that meanwhile. */
  get overhead() {
    this.#overhead ??= new Overhead(this.geometry, this.settings, this.aspect());
    return this.#overhead;
  }

  get isAtStart() {
    return formatPose(this.flight.pose) === formatPose(start(this.geometry));
  }

  camera() {
    const pose = this.flight.now();
    return this.settings.overview ? this.overhead.camera : playerCamera(this.geometry, pose);
  }

  /** Goes to a camera as the address has it, or to the start if it has none. @param {string} text */
  goTo(text) {
    this.flight.pose = parsePose(text) ?? start(this.geometry);
  }

  returnToStart() {
    this.flight.glideTo(start(this.geometry));
  }

  /** @param {Vector} floor */
  jumpTo(floor) {
    this.flight.pose = standingAt(this.geometry, floor);
  }

  /**
   * Flies to a place that has this texture, and to another each time. False if there is none.
   * @param {string} texture
   */
  show(texture) {
    const first = this.#shown.texture === texture ? this.#shown.place + 1 : 0;
    const view = viewOfTexture(this.geometry, texture, first);
    if (!view) return false;
    this.#shown = { texture, place: view.place };
    this.flight.glideTo(view.pose);
    return true;
  }

  /** @type {Steered["drag"]} */
  drag(right, down) {
    if (this.settings.overview) this.overhead.pan(-right, -down);
    else this.flight.turn(right * DEGREES_A_DRAG, down * DEGREES_A_DRAG);
  }

  /** @type {Steered["slide"]} */
  slide(right, down) {
    if (this.settings.overview) this.overhead.pan(-right, -down);
    else this.flight.move(-right, down, 0);
  }

  /** @type {Steered["scroll"]} */
  scroll(notches, x, y) {
    if (this.settings.overview) this.overhead.zoom(ZOOM_A_NOTCH ** notches, x, y);
    else this.flight.move(0, 0, notches * SECONDS_A_NOTCH);
  }

  /** @type {Steered["travel"]} */
  travel(right, up, forward, turn) {
    if (this.settings.overview) {
      this.overhead.pan((right + turn) / 2, -forward / 2);
      this.overhead.zoom(4 ** -up, 0, 0);
    } else {
      if (turn) this.flight.turn(turn * DEGREES_A_SECOND, 0);
      this.flight.move(right, up, forward);
    }
  }
}
