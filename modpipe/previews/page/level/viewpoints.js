// Places to put the eye: the start, a spot on a floor, and in front of a texture.

import { clamp } from "page/dom.js";
import { axes, DEGREE, looking } from "page/level/camera.js";
import { add, length, scale, subtract, UP, unit } from "page/level/vectors.js";

/** @import { Camera, Pose } from "page/level/camera.js" */
/** @import { Geometry, Triangle } from "page/level/geometry.js" */
/** @import { Vector } from "page/level/vectors.js" */

/** @typedef {{ target: Vector, normal: Vector, width: number }} Place */

const EYE_METRES = 1.4;
const MAX_PLACES = 12;
const PLACES_APART_METRES = 6;
const ENOUGH_ROOM = 0.6;

/** @param {Geometry} geometry */
export function start({ head: { camera } }) {
  return looking(camera.position, camera.forward, camera.up);
}

/**
 * The game's view at 4:3. A wider window shows more at the sides.
 * @type {(geometry: Geometry, pose: Pose) => Camera}
 */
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
 * A view of a place where a texture is used. The places go from the largest down, starting at `first`, and one
 * with little room in front of it is passed over.
 * @type {(geometry: Geometry, texture: string, first: number) => { pose: Pose, place: number } | undefined}
 */
export function viewOfTexture(geometry, texture, first) {
  const places = placesOf(geometry, texture);
  let best;
  for (let tried = 0; tried < places.length && !(best && best.room >= ENOUGH_ROOM); tried++) {
    const place = (first + tried) % places.length;
    const view = viewOf(geometry, places[place]);
    if (!best || view.room > best.room) best = { ...view, place };
  }
  return best;
}

/** The largest triangles that lie well apart. @param {Geometry} geometry @param {string} texture */
function placesOf(geometry, texture) {
  const { batches, metre } = geometry.head;
  const triangles = batches
    .filter((batch) => batch.texture === texture || batch.overlay === texture)
    // A pool is better seen from above than from below.
    .flatMap((batch) =>
      [...geometry.triangles(batch)].filter(({ normal }) => batch.finish !== "liquid" || normal[1] > -0.5),
    )
    .sort((a, b) => b.area - a.area);
  /** @type {Place[]} */
  const places = [];
  for (const place of triangles.map(placeOn)) {
    const isApart = places.every(
      ({ target }) => length(subtract(target, place.target)) > PLACES_APART_METRES * metre,
    );
    if (isApart && places.push(place) === MAX_PLACES) break;
  }
  return places;
}

/**
 * Most triangles are half of a rectangle, so the target is just inside the longest side's middle.
 * @type {(triangle: Triangle) => Place}
 */
function placeOn({ corners, normal, area }) {
  const sides = corners.map((_, n) => length(subtract(corners[(n + 1) % 3], corners[(n + 2) % 3])));
  const longest = Math.max(...sides);
  const opposite = sides.indexOf(longest);
  const target = corners.reduce(
    (sum, corner, n) => add(sum, corner, n === opposite ? 0.06 : 0.47),
    [0, 0, 0],
  );
  return { target, normal, width: (2 * area) / longest };
}

/**
 * `room` is the share of the wanted distance that is free.
 * @type {(geometry: Geometry, place: Place) => { pose: Pose, room: number }}
 */
function viewOf(geometry, { target, normal, width }) {
  const { metre } = geometry.head;
  const wanted = clamp(2 * width, 2 * metre, 8 * metre);
  // A floor or a ceiling is seen at a slant, from the side that has the most room.
  const slants = [0, 90, 180, 270].map((yaw) => scale(axes({ yaw, pitch: 0, roll: 0 }).forward, 1.3));
  const directions = Math.abs(normal[1]) < 0.8 ? [normal] : slants.map((slant) => unit(add(normal, slant)));
  const views = directions.map((direction) => {
    const { distance, front } = geometry.trace(target, direction);
    const reach = Math.min(wanted, 0.85 * distance);
    const pose = looking(add(target, direction, reach), scale(direction, -1));
    return { pose, room: (front ? 1 : 0.1) * (reach / wanted) };
  });
  return views.sort((a, b) => b.room - a.room)[0];
}
