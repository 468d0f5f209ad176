// Places to put the eye: the start, a spot on a floor, and in front of a texture.

import { axes, DEGREE, looking } from "page/level/camera.js";
import { add, length, scale, subtract, UP, unit } from "page/level/vectors.js";

/** @import { Camera, Pose } from "page/level/camera.js" */
/** @import { Geometry, Triangle } from "page/level/geometry.js" */
/** @import { Vector } from "page/level/vectors.js" */

const EYE_METRES = 1.4;
const MAX_PLACES = 12;
const PLACES_APART_METRES = 6;

/** @param {Geometry} geometry */
export function start({ head: { camera } }) {
  return looking(camera.position, camera.forward, camera.up);
}

/** The game's view at 4:3. A wider window shows more at the sides. @type {(geometry: Geometry, pose: Pose) => Camera} */
export function playerCamera({ head: { camera, metre }, size }, pose) {
  const slope = 0.75 * Math.tan((camera.field_of_view / 2) * DEGREE);
  const far = 2 * (size + length(subtract(pose.position, camera.position))) + metre;
  return { pose, lens: { slope, stretch: camera.stretch, near: metre / 10, far } };
}

/**
 * At eye height above a point of a floor, or lower under a low ceiling, and facing the most open way.
 * @type {(geometry: Geometry, floor: Vector) => Pose}
 */
export function standingAt(geometry, floor) {
  const headroom = geometry.trace(floor, UP).distance;
  const position = add(floor, UP, Math.min(EYE_METRES * geometry.head.metre, 0.7 * headroom));
  const choices = [90, 0, 180, -90, 45, 135, -45, -135].map((yaw) => {
    const pose = { position, yaw, pitch: 0, roll: 0 };
    const { distance, front } = geometry.trace(position, axes(pose).forward);
    return { pose, room: front ? distance : 0 };
  });
  return choices.sort((a, b) => b.room - a.room)[0].pose;
}

/**
 * Views of the places where a texture is used, the largest first. Those with no room in front come last.
 * @type {(geometry: Geometry, texture: string) => Pose[]}
 */
export function viewsOf(geometry, texture) {
  const { batches, metre } = geometry.head;
  const triangles = batches
    .filter((batch) => batch.texture === texture || batch.overlay === texture)
    .flatMap((batch) => [...geometry.triangles(batch)])
    .sort((a, b) => b.area - a.area);
  /** @type {Triangle[]} */
  const places = [];
  for (const triangle of triangles) {
    /** @param {Triangle} place */
    const isNear = (place) => length(subtract(middle(place), middle(triangle))) < PLACES_APART_METRES * metre;
    if (!places.some(isNear) && places.push(triangle) === MAX_PLACES) break;
  }
  const views = places.map((place) => viewOf(geometry, place));
  return views.sort((a, b) => Number(b.roomy) - Number(a.roomy)).map((view) => view.pose);
}

/** Most triangles are half of a rectangle, so this is just inside the middle of the longest side. @param {Triangle} triangle */
function middle({ corners }) {
  const sides = corners.map((_, n) => length(subtract(corners[(n + 1) % 3], corners[(n + 2) % 3])));
  const opposite = sides.indexOf(Math.max(...sides));
  return corners.reduce((sum, corner, n) => add(sum, corner, n === opposite ? 0.06 : 0.47), [0, 0, 0]);
}

/** @type {(geometry: Geometry, triangle: Triangle) => { pose: Pose, roomy: boolean }} */
function viewOf(geometry, triangle) {
  const [{ metre }, { normal, area }, target] = [geometry.head, triangle, middle(triangle)];
  const wanted = Math.min(Math.max(1.6 * Math.sqrt(area), 2.5 * metre), 8 * metre);
  // A floor or a ceiling is seen at a slant, from the side that has the most room.
  /** @type {Vector[]} */
  const slants =
    Math.abs(normal[1]) < 0.8
      ? [[0, 0, 0]]
      : [
          [1.3, 0, 0],
          [-1.3, 0, 0],
          [0, 0, 1.3],
          [0, 0, -1.3],
        ];
  const choices = slants.map((slant) => {
    const direction = unit(add(normal, slant));
    const { distance, front } = geometry.trace(target, direction);
    return { direction, front, distance: Math.min(wanted, 0.85 * distance) };
  });
  const [best] = choices.sort((a, b) => Number(b.front) - Number(a.front) || b.distance - a.distance);
  const pose = looking(add(target, best.direction, best.distance), scale(best.direction, -1));
  return { pose, roomy: best.front && best.distance > metre };
}
