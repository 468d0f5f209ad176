// Draws all strokes of ink in one call, each as a ribbon that faces the eye.

import { Program, vertexArray } from "page/level/gl.js";

/** @import { GL, Uniforms } from "page/level/gl.js" */
/** @import { Stroke } from "page/level/strokes.js" */

const PIECES = 10;

const SHADER = {
  samplers: [],
  vertex: `
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec2 style; // width and chance
uniform mat4 projection;
uniform vec3 eye;
uniform vec2 screen;
uniform float metre, near, slope;
out vec3 ribbon; // pixels from the middle and half the width, both times the depth, and the depth

void main() {
  vec4 a = projection * vec4(from, 1), b = projection * vec4(to, 1);
  if (max(a.w, b.w) <= near) {
    gl_Position = vec4(2, 2, 2, 1);
    ribbon = vec3(0);
    return;
  }
  // Only the part in front of the eye is drawn.
  float crossing = (near - a.w) / (b.w - a.w);
  float first = a.w < near ? crossing : 0.0, last = b.w < near ? crossing : 1.0;
  float along = mix(first, last, float(gl_VertexID >> 1) / ${PIECES}.0);
  float side = float(gl_VertexID & 1) * 2.0 - 1.0;
  vec3 point = mix(from, to, along);
  float depth = mix(a.w, b.w, along), phase = 40.0 * style.y;

  float taper = 0.3 + 0.7 * sqrt(max(sin(3.14159 * along), 0.0));
  float pressure = taper * (1.0 + 0.2 * sin(9.0 * along + phase));
  float nearness = min(pow(3.0 * metre / distance(point, eye), 0.65), 1.4);
  float radius = screen.y / 95.0 * style.x * pressure * nearness;

  // The ribbon is lifted towards the eye, or the walls of an inner corner would hide it.
  float lift = min(0.3, (radius + 1.0) * 8.0 * slope / screen.y);
  gl_Position = projection * vec4(mix(point, eye, lift), 1);
  vec2 direction = normalize((b.xy * a.w - a.xy * b.w) * screen + 1e-9);
  float across = side * (radius + 1.0), wobble = 0.35 * radius * sin(6.0 * along + 2.0 * phase);
  gl_Position.xy += vec2(-direction.y, direction.x) * (across + wobble) * 2.0 / screen * gl_Position.w;
  ribbon = vec3(across, radius, 1) * gl_Position.w;
}`,
  fragment: `
in vec3 ribbon;
out vec4 result;

void main() {
  vec2 pixels = ribbon.xy / ribbon.z;
  result = vec4(vec3(0.01), clamp(pixels.y + 0.5 - abs(pixels.x), 0.0, min(1.0, 2.0 * pixels.y)));
}`,
};

export class Ink {
  /** @param {GL} gl @param {Stroke[]} strokes */
  constructor(gl, strokes) {
    const numbers = strokes.flatMap(({ from, to, width, chance }) => [...from, ...to, width, chance]);
    this.gl = gl;
    this.count = strokes.length;
    this.program = new Program(gl, SHADER);
    this.array = vertexArray(gl, new Float32Array(numbers), [3, 3, 2], { instanced: true });
  }

  /** @param {Uniforms} uniforms */
  draw(uniforms) {
    const { gl } = this;
    this.program.use({ ...uniforms, screen: [gl.drawingBufferWidth, gl.drawingBufferHeight] });
    gl.bindVertexArray(this.array);
    gl.disable(gl.CULL_FACE);
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
    gl.depthMask(false);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 2 * PIECES + 2, this.count);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  dispose() {
    this.gl.deleteVertexArray(this.array);
    this.gl.deleteProgram(this.program.program);
  }
}
