// A level's triangles, as `previews/level/geometry.py` sends them, and what a ray meets among them.

import { cross, dot, length, subtract, unit } from "page/level/vectors.js";

/** @import { Vector } from "page/level/vectors.js" */

/**
 * The triangles that are drawn alike. `first` and `count` are in corners.
 * @typedef {object} Batch
 * @property {string} texture
 * @property {string | null} overlay
 * @property {"solid" | "cutout" | "liquid" | "sky"} finish
 * @property {boolean} lightmapped
 * @property {number} first
 * @property {number} count
 */

/**
 * @typedef {object} GeometryHead
 * @property {Batch[]} batches
 * @property {{ position: Vector, forward: Vector, up: Vector, field_of_view: number, stretch: number }} camera
 * @property {number} metre
 * @property {[Vector, Vector]} bounds
 * @property {[number, number]} lightmap Its size; its pixels follow the corners.
 * @property {{ kind: "panorama" | "layers", panoramas: Record<string, Panorama> }} sky
 * @property {[number, number, number, number]} falloff
 */

/** @typedef {{ corners: Vector[], normal: Vector, area: number }} Triangle */

/** The numbers that a corner has: position, texture, light, lightmap and overlay. */
export const ATTRIBUTES = [3, 2, 1, 2, 2];
export const STRIDE = 10;

export class Geometry {
  /** @param {Packet} packet */
  constructor({ head, body }) {
    /** @type {GeometryHead} */
    this.head = head;
    this.corners = this.head.batches.reduce((sum, batch) => sum + batch.count, 0);
    this.vertices = new Float32Array(body.buffer, body.byteOffset, this.corners * STRIDE);
    this.lightmap = body.subarray(this.vertices.byteLength);
    this.size = length(subtract(...this.head.bounds));
  }

  /** @type {(corner: number) => Vector} */
  #position(corner) {
    const at = corner * STRIDE;
    return [this.vertices[at], this.vertices[at + 1], this.vertices[at + 2]];
  }

  /** @param {Batch} batch @returns {Generator<Triangle>} */
  *triangles({ first, count }) {
    for (let corner = first; corner < first + count; corner += 3) {
      const [a, b, c] = [this.#position(corner), this.#position(corner + 1), this.#position(corner + 2)];
      const across = cross(subtract(b, a), subtract(c, a));
      yield { corners: [a, b, c], normal: unit(across), area: length(across) / 2 };
    }
  }

  /**
   * How far a ray gets, and whether it ends on a surface's front, as it does from inside the level.
   * @param {Vector} from
   * @param {Vector} direction Of length 1.
   */
  trace(from, direction) {
    let [distance, front] = [Infinity, false];
    const tolerance = this.head.metre / 1000;
    for (let corner = 0; corner < this.corners; corner += 3) {
      const a = this.#position(corner);
      const [ab, ac] = [subtract(this.#position(corner + 1), a), subtract(this.#position(corner + 2), a)];
      const [offset, side] = [subtract(from, a), cross(direction, ac)];
      const facing = dot(ab, side);
      const u = dot(offset, side) / facing;
      if (!(u >= 0 && u <= 1)) continue;
      const other = cross(offset, ab);
      const [v, reach] = [dot(direction, other) / facing, dot(ac, other) / facing];
      // Of a wall with two sides, the one that faces the ray counts.
      if (v >= 0 && u + v <= 1 && reach > tolerance && reach < distance + Math.sign(facing) * tolerance) {
        [distance, front] = [reach, facing > 0];
      }
    }
    return { distance, front };
  }
}
