// Which creases get a stroke of ink, how wide and how long, in the manner of D2X-XL 2.0.

import { DEGREE } from "page/level/camera.js";
import { length, mix, subtract } from "page/level/vectors.js";

/** @import { Crease } from "page/level/creases.js" */
/** @import { Vector } from "page/level/vectors.js" */

/**
 * `width` is 1 for an outer right angle. `chance` is a number from 0 to 1 that shapes the stroke's wobble.
 * @typedef {{ from: Vector, to: Vector, width: number, chance: number }} Stroke
 */

const LEAST_BEND = 10 * DEGREE;
const INNER_WIDTH = 0.55;
const GAP_METRES = 0.5; // the most that a stroke stays away from a stronger one

/**
 * The same level always gets the same strokes.
 * @type {(creases: Crease[], metre: number, level: string) => Stroke[]}
 */
export function planStrokes(creases, metre, level) {
  /** @param {Vector} point */
  const junction = (point) => point.map((value) => Math.round((value * 10) / metre)).join();
  const inked = creases
    .filter(({ bend }) => Math.abs(bend) >= LEAST_BEND)
    .map(({ from, to, bend }) => {
      const sharpness = Math.min(Math.abs(bend) / (90 * DEGREE), 1.3);
      const width = (0.25 + 0.75 * sharpness) * (bend < 0 ? INNER_WIDTH : 1);
      return { from, to, sharpness, width, ends: [junction(from), junction(to)] };
    });
  /** @type {Map<string, number>} */
  const strongest = new Map();
  for (const { ends, width } of inked) {
    for (const end of ends) strongest.set(end, Math.max(width, strongest.get(end) ?? 0));
  }
  return inked.map(({ from, to, sharpness, width, ends }) => {
    const random = randomNumbers(`${level} ${ends}`);
    const [spare, split] = [0.65 * Math.max(0, 1 - sharpness) * (0.7 + 0.3 * random()), random()];
    const gap = Math.min(0.3, (GAP_METRES * metre) / length(subtract(to, from)));
    const [first, last] = ends.map((end) => 2 * gap * (1 - width / (strongest.get(end) ?? width)));
    return {
      from: mix(from, to, Math.min(0.45, Math.max(first, spare * split))),
      to: mix(to, from, Math.min(0.45, Math.max(last, spare * (1 - split)))),
      width: width * (0.9 + 0.2 * random()),
      chance: random(),
    };
  });
}

/** Numbers from 0 to 1 that depend only on the seed. @param {string} seed */
function randomNumbers(seed) {
  let state = [...seed].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 1);
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 1;
    return (state >>> 0) / 2 ** 32;
  };
}
