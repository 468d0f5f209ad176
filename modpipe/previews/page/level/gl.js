// The plumbing of WebGL: programs, textures and things to draw into.

/** @typedef {WebGL2RenderingContext} GL */
/** @typedef {Record<string, number | number[]>} Uniforms */

/**
 * `samplers` are the names of the textures, in the order of their units.
 * @typedef {{ vertex: string, fragment: string, samplers: string[] }} Shader
 */

/** Null without WebGL 2. @param {HTMLCanvasElement} canvas */
export function openContext(canvas) {
  const trial = document.createElement("canvas").getContext("webgl2");
  const antialias = Boolean(trial && hasGpu(trial));
  if (trial) closeContext(trial);
  return canvas.getContext("webgl2", { alpha: false, antialias });
}

/** Frees the GPU's memory at once. @param {GL} gl */
export const closeContext = (gl) => gl.getExtension("WEBGL_lose_context")?.loseContext();

/** In a virtual machine or over a remote desktop, the CPU often does the drawing. @param {GL} gl */
export function hasGpu(gl) {
  const name = gl.getParameter(
    gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
  );
  return !/SwiftShader|llvmpipe|Basic Render/.test(name);
}

export class Program {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /** @param {GL} gl @param {Shader} shader @param {string[]} defines */
  constructor(gl, { vertex, fragment, samplers }, defines = []) {
    this.gl = gl;
    this.program = gl.createProgram();
    const top = [
      "#version 300 es",
      "precision highp float;",
      "precision highp int;",
      ...defines.map((name) => `#define ${name}`),
    ];
    const stages = [vertex, fragment].map((source, n) => {
      const stage = /** @type {WebGLShader} */ (gl.createShader(n ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(stage, [...top, source].join("\n"));
      gl.compileShader(stage);
      gl.attachShader(this.program, stage);
      return stage;
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(
        stages.map((stage) => gl.getShaderInfoLog(stage)).join("") + gl.getProgramInfoLog(this.program),
      );
    }
    gl.useProgram(this.program);
    for (const [unit, name] of samplers.entries())
      gl.uniform1i(gl.getUniformLocation(this.program, name), unit);
  }

  /** @param {Uniforms} uniforms */
  use(uniforms) {
    this.gl.useProgram(this.program);
    this.set(uniforms);
  }

  /** Every uniform is a float, a vector of floats or a 4 x 4 matrix. @param {Uniforms} uniforms */
  set(uniforms) {
    const { gl } = this;
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.program, name));
      const location = this.#locations.get(name);
      if (!location) continue;
      if (typeof value === "number") gl.uniform1f(location, value);
      else if (value.length === 2) gl.uniform2fv(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else if (value.length === 4) gl.uniform4fv(location, value);
      else gl.uniformMatrix4fv(location, false, value);
    }
  }
}

/** @type {(gl: GL, unit: number, texture: WebGLTexture | null) => void} */
export function bind(gl, unit, texture) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
}

/**
 * An empty texture that is sampled linearly and does not repeat.
 * @type {(gl: GL, format: number, width: number, height: number, levels?: number) => WebGLTexture}
 */
function emptyTexture(gl, format, width, height, levels = 1) {
  const texture = gl.createTexture();
  bind(gl, 0, texture);
  gl.texStorage2D(gl.TEXTURE_2D, levels, format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  return texture;
}

/**
 * @param {GL} gl
 * @param {number} width
 * @param {number} height
 * @param {Uint8Array} pixels Four bytes each, or one with `grey`.
 */
export function upload(
  gl,
  width,
  height,
  pixels,
  { grey = false, mipmaps = false, premultiply = false } = {},
) {
  const levels = mipmaps ? Math.floor(Math.log2(Math.max(width, height))) + 1 : 1;
  const texture = emptyTexture(gl, grey ? gl.R8 : gl.RGBA8, width, height, levels);
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiply);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, grey ? gl.RED : gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  if (mipmaps) gl.generateMipmap(gl.TEXTURE_2D);
  return texture;
}

/**
 * Numbers on the GPU, in rows whose columns have the given widths.
 * @param {GL} gl
 * @param {Float32Array} numbers
 * @param {number[]} widths
 */
export function vertexArray(gl, numbers, widths, { instanced = false } = {}) {
  const [array, buffer] = [gl.createVertexArray(), gl.createBuffer()];
  gl.bindVertexArray(array);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STATIC_DRAW);
  /** @param {number} columns */
  const bytes = (columns) => widths.slice(0, columns).reduce((sum, width) => sum + 4 * width, 0);
  widths.forEach((width, column) => {
    gl.enableVertexAttribArray(column);
    gl.vertexAttribPointer(column, width, gl.FLOAT, false, bytes(widths.length), bytes(column));
    gl.vertexAttribDivisor(column, Number(instanced));
  });
  gl.bindVertexArray(null);
  gl.deleteBuffer(buffer); // it lives on for as long as the array does
  return array;
}

/** A texture to draw into. */
export class Target {
  /** @param {GL} gl @param {number} format @param {number} width @param {number} height */
  constructor(gl, format, width, height, { depth = false } = {}) {
    this.gl = gl;
    this.width = width;
    this.height = height;
    this.texture = emptyTexture(gl, format, width, height);
    this.framebuffer = gl.createFramebuffer();
    this.depth = depth ? gl.createRenderbuffer() : null;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.texture, 0);
    if (!depth) return;
    gl.bindRenderbuffer(gl.RENDERBUFFER, this.depth);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, this.depth);
  }

  use() {
    this.gl.bindFramebuffer(this.gl.FRAMEBUFFER, this.framebuffer);
    this.gl.viewport(0, 0, this.width, this.height);
  }

  dispose() {
    this.gl.deleteFramebuffer(this.framebuffer);
    this.gl.deleteRenderbuffer(this.depth);
    this.gl.deleteTexture(this.texture);
  }
}

/** @param {GL} gl */
export function useCanvas(gl) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
}
