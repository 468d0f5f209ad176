// The lines along which a level's surfaces meet at an angle.

import { cross, dot, mix, scale, subtract, unit } from "page/level/vectors.js";

/** @import { Geometry } from "page/level/geometry.js" */
/** @import { Vector } from "page/level/vectors.js" */

/**
 * `bend` is in radians: 0 is flat, an outer corner is above that and an inner one below.
 * @typedef {{ from: Vector, to: Vector, bend: number }} Crease
 */

/**
 * One triangle's edge. `start` and `end` are its places on its line, and `inward` points into the triangle.
 * @typedef {object} Edge
 * @property {Vector} from
 * @property {Vector} to
 * @property {number} start
 * @property {number} end
 * @property {boolean} reversed
 * @property {Vector} normal
 * @property {Vector} inward
 * @property {boolean} sky
 */

const SAME_BEND = 0.02;
/** No edge in a real level is at right angles to this, so it gives each line one direction. @type {Vector} */
const ASKEW = [0.8317, 0.4513, 0.3229];

/**
 * Edges are matched along whole lines, since a long edge often borders on several short ones.
 * @param {Geometry} geometry
 */
export function findCreases(geometry) {
  const tolerance = geometry.head.metre / 40;
  /** @type {Map<string, Edge[]>} */
  const lines = new Map();
  for (const batch of geometry.head.batches.filter(({ finish }) => finish !== "cutout")) {
    for (const { corners, normal } of geometry.triangles(batch)) {
      corners.forEach((a, n) => {
        const b = corners[(n + 1) % 3];
        const along = unit(subtract(b, a));
        const reversed = dot(along, ASKEW) < 0;
        const [from, to, direction] = reversed ? [b, a, scale(along, -1)] : [a, b, along];
        const [start, end] = [dot(from, direction), dot(to, direction)];
        const line = [...scale(direction, 300), ...scale(cross(from, direction), 1 / tolerance)];
        const key = line.map((value) => Math.floor(value + 0.4371)).join();
        const [inward, sky] = [cross(normal, along), batch.finish === "sky"];
        const edges = lines.get(key) ?? [];
        lines.set(key, edges);
        edges.push({ from, to, start, end, reversed, normal, inward, sky });
      });
    }
  }
  return [...lines.values()].flatMap((edges) => creasesAlong(edges, tolerance));
}

/** @type {(edges: Edge[], tolerance: number) => Crease[]} */
function creasesAlong(edges, tolerance) {
  const stops = edges.flatMap(({ start, end }) => [start, end]).sort((a, b) => a - b);
  const waiting = edges.sort((a, b) => b.start - a.start);
  /** @type {Crease[]} */
  const creases = [];
  /** @type {Edge[]} */
  let present = [];
  let lastBend = 0;
  for (let n = 1; n < stops.length; n++) {
    if (stops[n] - stops[n - 1] < tolerance) continue;
    const middle = (stops[n - 1] + stops[n]) / 2;
    while (waiting.length && waiting[waiting.length - 1].start < middle) present.push(...waiting.splice(-1));
    present = present.filter((edge) => edge.end > middle);
    const bend = sharpestBend(present);
    if (Math.abs(bend) > SAME_BEND) {
      const [edge] = present;
      /** @param {number} stop */
      const point = (stop) => mix(edge.from, edge.to, (stop - edge.start) / (edge.end - edge.start));
      if (lastBend && Math.abs(bend - lastBend) < SAME_BEND) creases[creases.length - 1].to = point(stops[n]);
      else creases.push({ from: point(stops[n - 1]), to: point(stops[n]), bend });
    }
    lastBend = Math.abs(bend) > SAME_BEND ? bend : 0;
  }
  return creases;
}

/**
 * A surface's neighbour is the first that is met by turning from it about the edge, through open space.
 * @param {Edge[]} edges
 */
function sharpestBend(edges) {
  let sharpest = 0;
  for (const edge of edges.filter(({ sky }) => !sky)) {
    let [opening, bend] = [2 * Math.PI - SAME_BEND, 0];
    for (const other of edges.filter(({ reversed }) => reversed !== edge.reversed)) {
      const turn = Math.atan2(-dot(other.inward, edge.normal), -dot(other.inward, edge.inward)) + Math.PI;
      // Against the sky, a surface has an outline.
      if (turn > SAME_BEND && turn < opening)
        [opening, bend] = [turn, other.sky ? Math.PI / 2 : turn - Math.PI];
    }
    if (Math.abs(bend) > Math.abs(sharpest)) sharpest = bend;
  }
  return sharpest;
}
