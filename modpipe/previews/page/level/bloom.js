// The bloom of `materials/looks/bloom.py`, on the screen: what glows is halved again and again, merged back
// up and added on top.

import { bind, Program, Target, useCanvas } from "page/level/gl.js";

/** @import { GL } from "page/level/gl.js" */

const MAX_HEIGHT = 360; // so that the halo has the same reach on any screen
const SMALLEST_SIDE = 8;

const SHADER = {
  samplers: ["source"],
  vertex: `
out vec2 uv;
void main() {
  uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);
}`,
  fragment: `
uniform sampler2D source;
uniform float gain;
in vec2 uv;
out vec4 result;

vec3 tap(float x, float y) { return texture(source, uv + vec2(x, y) / vec2(textureSize(source, 0))).rgb; }
vec3 corners(float d) { return tap(-d, -d) + tap(d, -d) + tap(-d, d) + tap(d, d); }
vec3 sides(float d) { return tap(-d, 0.0) + tap(d, 0.0) + tap(0.0, -d) + tap(0.0, d); }

void main() {
#if defined(HALVE)
  result = vec4((tap(0.0, 0.0) + sides(2.0) + corners(2.0)) / 18.0 + corners(1.0) / 8.0, 1);
#elif defined(MERGE)
  result = vec4(tap(0.0, 0.0) / 4.0 + sides(1.5) / 8.0 + corners(1.5) / 16.0, gain);
#else
  result = vec4(1.0 - exp(-gain * tap(0.0, 0.0)), 1);
#endif
}`,
};

export class Bloom {
  /** @type {Target[]} */
  #levels = [];

  /** @param {GL} gl */
  constructor(gl) {
    this.gl = gl;
    this.halve = new Program(gl, SHADER, ["HALVE"]);
    this.merge = new Program(gl, SHADER, ["MERGE"]);
    this.add = new Program(gl, SHADER, ["ADD"]);
  }

  /** What the glowing pixels are drawn into, before `draw`. */
  source() {
    const { gl } = this;
    let height = Math.min(MAX_HEIGHT, Math.ceil(gl.drawingBufferHeight / 2));
    let width = Math.ceil((height * gl.drawingBufferWidth) / gl.drawingBufferHeight);
    if (this.#levels[0]?.width === width && this.#levels[0].height === height) return this.#levels[0];
    for (const level of this.#levels) level.dispose();
    this.#levels = [new Target(gl, gl.RGB10_A2, width, height, { depth: true })];
    do {
      [width, height] = [Math.ceil(width / 2), Math.ceil(height / 2)];
      this.#levels.push(new Target(gl, gl.RGB10_A2, width, height));
    } while (Math.min(width, height) > SMALLEST_SIDE);
    return this.#levels[0];
  }

  /**
   * Adds the halo to the canvas. Both settings go from 0 to 1.
   * @param {number} strength
   * @param {number} spread
   */
  draw(strength, spread) {
    const [gl, levels] = [this.gl, this.#levels];
    /** @param {Target} source */
    const spreadOver = (source) => {
      bind(gl, 0, source.texture);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    };
    gl.disable(gl.DEPTH_TEST);
    gl.bindVertexArray(null);
    gl.bindSampler(0, null);
    this.halve.use({});
    for (let n = 1; n < levels.length; n++) {
      levels[n].use();
      spreadOver(levels[n - 1]);
    }
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    this.merge.use({ gain: 0.5 + 0.375 * spread });
    for (let n = levels.length - 2; n > 0; n--) {
      levels[n].use();
      spreadOver(levels[n + 1]);
    }
    // The halo is screened on, so that a lake of lava keeps its detail.
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_COLOR);
    useCanvas(gl);
    this.add.use({ gain: 8 * strength });
    spreadOver(levels[1]);
    gl.disable(gl.BLEND);
  }
}
