// The mouse and the keys that move the eye, as in a level editor.

/** @import { Screen } from "page/level/screen.js" */

/**
 * What the controls act on. Pointer movements and places are in shares of the view's height, from its middle.
 * @typedef {object} Steered
 * @property {(right: number, down: number) => void} drag
 * @property {(right: number, down: number) => void} slide
 * @property {(notches: number, x: number, y: number) => void} scroll
 * @property {(right: number, up: number, forward: number, turn: number) => void} travel In seconds.
 */

/** By the key's place, so that it is the same hand on any layout: right, up, forward and turn. */
const MOVES = new Map([
  ["KeyW", [0, 0, 1, 0]],
  ["KeyS", [0, 0, -1, 0]],
  ["KeyA", [-1, 0, 0, 0]],
  ["KeyD", [1, 0, 0, 0]],
  ["KeyE", [0, 1, 0, 0]],
  ["KeyQ", [0, -1, 0, 0]],
  ["ArrowUp", [0, 0, 1, 0]],
  ["ArrowDown", [0, 0, -1, 0]],
  ["ArrowLeft", [0, 0, 0, -1]],
  ["ArrowRight", [0, 0, 0, 1]],
  ["PageUp", [0, 1, 0, 0]],
  ["PageDown", [0, -1, 0, 0]],
]);
const SPRINT = 3.5;
const CLICK_PIXELS = 4;
const TAP_SECONDS = 1 / 60;
const LONGEST_STEP_SECONDS = 0.25;

export class Controls {
  /** @type {Set<string>} */
  #held = new Set();
  #sprinting = false;
  #lastStep = 0;

  /** @param {Screen} screen @param {(event: MouseEvent) => void} click @param {AbortSignal} signal */
  constructor(screen, click, signal) {
    this.screen = screen;
    const { canvas } = screen;
    /** @type {{ x: number, y: number, dragged: boolean } | null} */
    let grip = null;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      grip = { x: event.clientX, y: event.clientY, dragged: false };
    };
    canvas.onpointermove = (event) => {
      if (!grip) return;
      const [right, down] = [event.clientX - grip.x, event.clientY - grip.y];
      if (!grip.dragged && Math.hypot(right, down) < CLICK_PIXELS) return;
      grip = { x: event.clientX, y: event.clientY, dragged: true };
      this.#steer()?.[event.buttons & 4 ? "slide" : "drag"](
        right / canvas.clientHeight,
        down / canvas.clientHeight,
      );
    };
    canvas.onpointerup = (event) => {
      if (grip && !grip.dragged && event.button === 0) click(event);
    };
    canvas.onlostpointercapture = () => (grip = null);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => {
      event.preventDefault();
      const { clientWidth: width, clientHeight: height } = canvas;
      this.#steer()?.scroll(
        -event.deltaY / 100,
        (event.offsetX - width / 2) / height,
        event.offsetY / height - 0.5,
      );
    };
    addEventListener("keydown", (event) => (this.#sprinting = event.shiftKey), { signal });
    addEventListener("keyup", (event) => this.#release(event), { signal });
    addEventListener("blur", () => this.#held.clear(), { signal });
  }

  /** Returns whether it is a key that moves. @param {KeyboardEvent} event */
  press(event) {
    if (!MOVES.has(event.code)) return false;
    if (this.#held.has(event.code)) return true;
    this.#held.add(event.code);
    this.#lastStep = performance.now() - 1000 * TAP_SECONDS;
    this.step(); // a tap may be over before the next frame
    return true;
  }

  /** @returns {Steered | null} */
  #steer() {
    this.screen.change();
    return this.screen.walk;
  }

  /** @param {KeyboardEvent} event */
  #release(event) {
    this.#sprinting = event.shiftKey;
    // On a Mac, a key that goes up while Command is down sends no event.
    if (event.key === "Meta") this.#held.clear();
    this.#held.delete(event.code);
  }

  /** Moves on by the time since the last step, if a key is held. */
  step() {
    if (!this.#held.size) return;
    const now = performance.now();
    const seconds = Math.min((now - this.#lastStep) / 1000, LONGEST_STEP_SECONDS);
    const speed = seconds * (this.#sprinting ? SPRINT : 1);
    /** @param {number} axis */
    const sum = (axis) =>
      Math.sign([...this.#held].reduce((all, key) => all + (MOVES.get(key)?.[axis] ?? 0), 0));
    this.#lastStep = now;
    this.#steer()?.travel(sum(0) * speed, sum(1) * speed, sum(2) * speed, sum(3) * seconds);
  }
}
