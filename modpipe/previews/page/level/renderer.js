// Draws a level, with one call for each batch, and tells what is where in the picture.

import { Bloom } from "page/level/bloom.js";
import { projection } from "page/level/camera.js";
import { ATTRIBUTES } from "page/level/geometry.js";
import { bind, hasGpu, Program, Target, upload, useCanvas, vertexArray } from "page/level/gl.js";
import { SURFACE_SHADER } from "page/level/surface_shader.js";

/** @import { Camera } from "page/level/camera.js" */
/** @import { Batch, Geometry } from "page/level/geometry.js" */
/** @import { GL, Uniforms } from "page/level/gl.js" */
/** @import { Ink } from "page/level/ink.js" */
/** @import { Settings } from "page/level/settings.js" */
/** @import { Appearance } from "page/level/appearances.js" */
/** @import { Vector } from "page/level/vectors.js" */

/**
 * All that one picture depends on, apart from the level and the settings.
 * @typedef {{ camera: Camera, seconds: number, appearance: (key: string) => Appearance, ink: Ink | null }} Moment
 */

/** @typedef {{ texture: string, batch: Batch, position: Vector }} Hit */
/** @typedef {"COLOUR" | "GLOW" | "PICK"} Pass */

const BACKGROUND = { level: [0.07, 0.07, 0.07, 1], overview: [0.13, 0.17, 0.24, 1] };
const OVERVIEW_AMBIENT = 1.25; // floors are dark, and a plan must be easy to read
const EVEN_LIGHT = [1, 0, 0, 1];
const SURVEY = [128, 96];
const ANISOTROPY = 16;

export class Renderer {
  /** @type {Map<string, Program>} */
  #programs = new Map();
  /** @type {{ geometry: Geometry, array: WebGLVertexArrayObject, lightmap: WebGLTexture } | null} */
  #level = null;
  /** @type {{ entries: WebGLTexture, rows: WebGLTexture, plainRow: number } | null} */
  #colormap = null;
  /** @type {Bloom | null} */
  #bloom = null;

  /** @param {GL} gl @param {Settings} settings */
  constructor(gl, settings) {
    this.gl = gl;
    this.settings = settings;
    this.picked = new Target(gl, gl.RGBA32UI, SURVEY[0], SURVEY[1], { depth: true });
    this.filters = {
      nearest: sampler(gl, false, 1),
      sharp: sampler(gl, true, hasGpu(gl) ? ANISOTROPY : 1),
      smooth: sampler(gl, true, ANISOTROPY),
    };
    /** @type {(side: number, grey: (x: number, y: number) => number, alpha: number) => WebGLTexture} */
    const pattern = (side, grey, alpha) => {
      const pixel = (/** @type {number} */ n) => [
        ...Array(3).fill(grey(n % side, Math.floor(n / side))),
        alpha,
      ];
      const pixels = Array.from({ length: side * side }, (_, n) => pixel(n)).flat();
      return upload(gl, side, side, new Uint8Array(pixels), { mipmaps: true });
    };
    this.clear = pattern(1, () => 0, 0);
    this.loading = pattern(1, () => 96, 255);
    this.absent = pattern(32, (x, y) => ((x ^ y) & 8 ? 160 : 145), 255);
  }

  /** @param {Geometry} geometry */
  setGeometry(geometry) {
    const { gl } = this;
    gl.deleteVertexArray(this.#level?.array ?? null);
    gl.deleteTexture(this.#level?.lightmap ?? null);
    const lightmap = upload(gl, ...geometry.head.lightmap, geometry.lightmap);
    this.#level = { geometry, array: vertexArray(gl, geometry.vertices, ATTRIBUTES), lightmap };
  }

  /** @param {Packet | null} packet */
  setColormap(packet) {
    const { gl } = this;
    gl.deleteTexture(this.#colormap?.entries ?? null);
    gl.deleteTexture(this.#colormap?.rows ?? null);
    this.#colormap = packet && {
      entries: upload(gl, 512, 512, packet.body, { grey: true }),
      rows: upload(gl, 256, packet.head.rows + 1, packet.body.subarray(512 * 512)),
      plainRow: packet.head.plain_row,
    };
  }

  /** @param {Moment} moment */
  draw(moment) {
    const { gl, settings } = this;
    useCanvas(gl);
    gl.clearBufferfv(gl.COLOR, 0, BACKGROUND[settings.overview ? "overview" : "level"]);
    const uniforms = this.#uniforms(moment);
    const glows = this.#drawBatches("COLOUR", moment, uniforms);
    moment.ink?.draw(uniforms);
    if (!glows || !settings.strength || settings.overview) return;
    this.#bloom ??= new Bloom(gl);
    this.#bloom.source().use();
    gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 1]);
    this.#drawBatches("GLOW", moment, uniforms);
    this.#bloom.draw(settings.strength, settings.spread);
  }

  /**
   * What is at a point of the picture, given from -1 to 1 and with y up.
   * @type {(moment: Moment, x: number, y: number) => Hit | undefined}
   */
  pick(moment, x, y) {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = this.gl;
    const pixel = this.#identify(moment, 1, 1, [x, y, 1 / width, 1 / height]);
    const [hit, position] = [this.#named(pixel[3]), new Float32Array(pixel.buffer)];
    return hit && { ...hit, position: [position[0], position[1], position[2]] };
  }

  /** What is in view. @param {Moment} moment */
  survey(moment) {
    const ids = new Set(this.#identify(moment, SURVEY[0], SURVEY[1]).filter((_, n) => n % 4 === 3));
    return [...ids].flatMap((id) => this.#named(id) ?? []);
  }

  /** @param {number} id */
  #named(id) {
    const batch = this.#level?.geometry.head.batches[(id >> 1) - 1];
    return batch && { batch, texture: (id & 1 && batch.overlay) || batch.texture };
  }

  /**
   * @type {(moment: Moment, width: number, height: number, part?: [number, number, number, number]) => Uint32Array}
   */
  #identify(moment, width, height, part) {
    const { gl } = this;
    const pixels = new Uint32Array(4 * width * height);
    this.picked.use();
    gl.viewport(0, 0, width, height);
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    this.#drawBatches("PICK", moment, this.#uniforms(moment, part));
    gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, pixels);
    return pixels;
  }

  /** @type {(moment: Moment, part?: [number, number, number, number]) => Uniforms} */
  #uniforms({ camera, seconds }, part) {
    const [{ gl, settings }, head] = [this, this.#level?.geometry.head];
    return {
      projection: projection(camera, gl.drawingBufferWidth / gl.drawingBufferHeight, part),
      eye: camera.pose.position,
      near: camera.lens.near,
      slope: camera.lens.slope,
      metre: head?.metre ?? 1,
      time: seconds,
      ambient: Math.max(settings.ambient, settings.overview ? OVERVIEW_AMBIENT : 0),
      falloff: head && !settings.overview ? head.falloff : EVEN_LIGHT,
      plainRow: this.#colormap?.plainRow ?? 1,
      blendRows: Number(settings.shading === "interpolated"),
    };
  }

  /**
   * Returns whether any of them glows.
   * @type {(pass: Pass, moment: Moment, uniforms: Uniforms) => boolean}
   */
  #drawBatches(pass, moment, uniforms) {
    if (!this.#level) return false;
    const [{ gl, settings }, { geometry, array, lightmap }] = [this, this.#level];
    gl.bindVertexArray(array);
    for (const test of [gl.DEPTH_TEST, gl.CULL_FACE, gl.POLYGON_OFFSET_FILL]) gl.enable(test);
    gl.depthFunc(gl.LEQUAL);
    const filter = this.filters[pass === "COLOUR" ? settings.filter : pass === "GLOW" ? "sharp" : "nearest"];
    for (let unit = 0; unit < 5; unit++) gl.bindSampler(unit, filter);
    bind(gl, 5, lightmap);
    bind(gl, 6, this.#colormap?.entries ?? null);
    bind(gl, 7, this.#colormap?.rows ?? null);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    if (pass === "COLOUR") this.#drawDepth(geometry, uniforms);
    const prepared = new Set();
    let anyGlows = false;
    geometry.head.batches.forEach((batch, number) => {
      if (batch.finish === "sky" && settings.overview) return;
      const [appearance, overlay] = [
        moment.appearance(batch.texture),
        batch.overlay ? moment.appearance(batch.overlay) : null,
      ];
      const glows = Boolean(appearance.picture?.glow || overlay?.picture?.glow) && batch.finish !== "sky";
      const isAbsent = !appearance.picture && !appearance.loading;
      const program = this.#program(this.#features(pass, batch, geometry, glows, isAbsent));
      program.use(prepared.has(program) ? {} : uniforms);
      prepared.add(program);
      program.set({ batch: number, tint: appearance.tint, overlayTint: overlay?.tint ?? appearance.tint });
      bind(
        gl,
        0,
        appearance.picture?.colours ?? (isAbsent && batch.finish !== "sky" ? this.absent : this.loading),
      );
      if (glows) bind(gl, 1, appearance.picture?.glow ?? this.clear);
      if (overlay) {
        bind(gl, 2, overlay.picture?.colours ?? this.clear);
        bind(gl, 3, overlay.picture?.glow ?? this.clear);
        bind(gl, 4, overlay.picture?.holes ?? this.clear);
      }
      if (batch.finish === "sky") {
        const { repeats, horizon, slope, tiled_to: tiledTo } = geometry.head.sky.panoramas[batch.texture];
        program.set({
          panorama: [
            repeats,
            horizon,
            slope || (2 * Math.PI) / Math.abs(repeats) / appearance.aspect,
            tiledTo,
          ],
        });
      }
      // A sign lies in its wall's plane, and must win over it.
      const lift = batch.finish === "cutout" ? -1 : 0;
      gl.polygonOffset(lift, lift);
      gl.drawArrays(gl.TRIANGLES, batch.first, batch.count);
      anyGlows ||= glows;
    });
    return anyGlows;
  }

  /**
   * The plain walls' depth comes first, in one call, so that what they hide is never shaded.
   * @param {Geometry} geometry
   * @param {Uniforms} uniforms
   */
  #drawDepth(geometry, uniforms) {
    const { gl } = this;
    const firstOther = geometry.head.batches.find(({ finish, overlay }) => finish !== "solid" || overlay);
    gl.polygonOffset(1, 1);
    gl.colorMask(false, false, false, false);
    this.#program({ GLOW: true }).use(uniforms);
    gl.drawArrays(gl.TRIANGLES, 0, firstOther?.first ?? geometry.corners);
    gl.colorMask(true, true, true, true);
  }

  /**
   * @type {(pass: Pass, batch: Batch, geometry: Geometry, glows: boolean, isAbsent: boolean) => Record<string, unknown>}
   */
  #features(pass, { finish, overlay, lightmapped }, geometry, glows, isAbsent) {
    const { settings } = this;
    const isLit = pass === "COLOUR" && finish !== "sky";
    return {
      [pass]: true,
      [geometry.head.sky.kind.toUpperCase()]: finish === "sky" && pass === "COLOUR",
      CUTOUT: finish === "cutout",
      OVERLAY: overlay,
      LIQUID: finish === "liquid" && pass !== "PICK",
      EMISSIVE: glows && pass !== "PICK",
      FACETS: isLit && isAbsent,
      LIGHTMAP: isLit && lightmapped,
      SHARP: isLit && settings.filter === "sharp",
      CARTOON: isLit && settings.cartoon,
      COLORMAP: isLit && settings.shading !== "even" && this.#colormap,
    };
  }

  /** @param {Record<string, unknown>} features */
  #program(features) {
    const defines = Object.keys(features).filter((name) => features[name]);
    const program = this.#programs.get(defines.join()) ?? new Program(this.gl, SURFACE_SHADER, defines);
    this.#programs.set(defines.join(), program);
    return program;
  }
}

/** @param {GL} gl @param {boolean} linear @param {number} anisotropy */
function sampler(gl, linear, anisotropy) {
  const [made, extension] = [gl.createSampler(), gl.getExtension("EXT_texture_filter_anisotropic")];
  if (extension) gl.samplerParameterf(made, extension.TEXTURE_MAX_ANISOTROPY_EXT, anisotropy);
  gl.samplerParameteri(made, gl.TEXTURE_MAG_FILTER, linear ? gl.LINEAR : gl.NEAREST);
  gl.samplerParameteri(made, gl.TEXTURE_MIN_FILTER, linear ? gl.LINEAR_MIPMAP_LINEAR : gl.NEAREST);
  return made;
}
