// Where the eye is, where it looks, and how that is written in the address.

import { add, cross, dot, mix, scale } from "page/level/vectors.js";

/** @import { Vector } from "page/level/vectors.js" */

/**
 * Angles are in degrees. A yaw of 0 looks along x, and 90 along -z, which is north on the overview.
 * @typedef {{ position: Vector, yaw: number, pitch: number, roll: number }} Pose
 */

/**
 * `slope` is the tangent of half the view's height. `stretch` makes squares taller than wide.
 * @typedef {{ slope: number, stretch: number, near: number, far: number }} Lens
 */

/** @typedef {{ pose: Pose, lens: Lens }} Camera */

export const DEGREE = Math.PI / 180;

/** @param {Omit<Pose, "position">} angles */
export function axes({ yaw, pitch, roll }) {
  const [turn, tilt, bank] = [yaw * DEGREE, pitch * DEGREE, roll * DEGREE];
  /** @type {Vector} */
  const forward = [Math.cos(turn) * Math.cos(tilt), Math.sin(tilt), -Math.sin(turn) * Math.cos(tilt)];
  /** @type {Vector} */
  const level = [Math.sin(turn), 0, Math.cos(turn)];
  const right = add(scale(level, Math.cos(bank)), cross(level, forward), -Math.sin(bank));
  return { forward, right, up: cross(right, forward) };
}

/** @type {(position: Vector, forward: Vector, up?: Vector) => Pose} */
export function looking(position, forward, up) {
  const [x, y, z] = forward;
  const [yaw, pitch] = [Math.atan2(-z, x) / DEGREE, Math.atan2(y, Math.hypot(x, z)) / DEGREE];
  const pose = { position, yaw, pitch, roll: 0 };
  const upright = axes(pose);
  return up ? { ...pose, roll: Math.atan2(dot(up, upright.right), dot(up, upright.up)) / DEGREE } : pose;
}

/** The same angle, from -180 to 180. @param {number} angle */
const wrapped = (angle) => angle - 360 * Math.round(angle / 360);

/** @type {(from: Pose, to: Pose, share: number) => Pose} */
export const between = (from, to, share) => ({
  position: mix(from.position, to.position, share),
  yaw: from.yaw + wrapped(to.yaw - from.yaw) * share,
  pitch: from.pitch + (to.pitch - from.pitch) * share,
  roll: from.roll + wrapped(to.roll - from.roll) * share,
});

/** @param {Pose} pose */
export function formatPose({ position, yaw, pitch, roll }) {
  const numbers = [...position, wrapped(yaw), pitch, roll].map((value) => Number(value.toFixed(1)));
  return numbers.slice(0, numbers[5] ? 6 : 5).join(" ");
}

/** Null if the text is no pose. @type {(text: string) => Pose | null} */
export function parsePose(text) {
  const numbers = text.trim().split(/[ ,]+/).map(Number);
  const [x, y, z, yaw = 0, pitch = 0, roll = 0] = numbers;
  const isSound = numbers.length >= 3 && numbers.every((value) => Math.abs(value) < 1e9);
  return isSound ? { position: [x, y, z], yaw, pitch, roll } : null;
}

/**
 * The matrix from the level's space to clip space, column by column.
 * @param {Camera} camera
 * @param {number} aspect
 * @param {[number, number, number, number]} [part] The centre and half size of a part that is to fill the view.
 */
export function projection({ pose, lens }, aspect, [x, y, width, height] = [0, 0, 1, 1]) {
  const { forward, right, up } = axes(pose);
  const { slope, stretch, near, far } = lens;
  const rows = [
    scale(add(scale(right, 1 / (slope * aspect)), forward, -x), 1 / width),
    scale(add(scale(up, stretch / slope), forward, -y), 1 / height),
    scale(forward, (far + near) / (far - near)),
    forward,
  ];
  const shift = rows.map((row) => -dot(row, pose.position));
  shift[2] -= (2 * far * near) / (far - near);
  return [...[0, 1, 2].flatMap((column) => rows.map((row) => row[column])), ...shift];
}
