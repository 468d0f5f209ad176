// Documents and pictures from the files that `preview --out` wrote. saved_data.py says how they are laid out.

import { MISSION } from "page/data/address.js";
import { download } from "page/dom.js";
import { loadSavedPacket } from "page/level/packets.js";

/** @implements {Source} */
export class SavedSource {
  isLive = false;
  #overview;
  #levels;
  #textures;
  #thumbnails;

  /** @param {string} packed JSON, in gzip and then in base 64. */
  static async unpack(packed) {
    const gzip = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
    return new SavedSource(
      await new Response(gzip.stream().pipeThrough(new DecompressionStream("gzip"))).json(),
    );
  }

  /** @param {SavedData} saved */
  constructor({ overview, levels, textures, thumbnails }) {
    this.#overview = overview;
    this.#levels = new Map(levels.map((level) => [level.id, level]));
    this.#textures = new Map(textures.map((texture) => [texture.key, texture]));
    this.#thumbnails = new Set(thumbnails);
  }

  /** @param {string} level */
  async level(level) {
    return this.#levels.get(level)?.view ?? null;
  }

  /** @param {string} level @param {string} key */
  async detail(level, key) {
    const texture = this.#textures.get(key);
    /** @param {string} scope */
    const detailIn = (scope) => texture?.details.find((detail) => detail.explanation.level === scope);
    const own = detailIn(level);
    const detail = own ?? detailIn(MISSION);
    if (!texture || !detail) return null;
    const steps = (!own && this.#inheritedSteps(texture, level)) || detail.explanation.steps;
    const idle = texture.idle.filter(
      ({ line, text }) => !steps.some((step) => step.line === line && step.text === text),
    );
    return { ...detail, explanation: { level, steps: [...steps, ...idle], diagnostics: texture.problems } };
  }

  /** The steps of another level in its group, with this level's folders. @param {SavedTexture} texture @param {string} id */
  #inheritedSteps(texture, id) {
    const level = this.#levels.get(id);
    const [example, steps] =
      texture.inherited.find(([other]) => this.#levels.get(other)?.group === level?.group) ?? [];
    const theirs = this.#levels.get(example ?? "")?.folders ?? [];
    /** @param {Candidate} candidate */
    const moved = (candidate) => {
      const index = theirs.findIndex((folder) => candidate.file.startsWith(`${folder}/`));
      if (index < 0 || candidate.outcome !== "absent") return candidate;
      return { ...candidate, file: level?.folders[index] + candidate.file.slice(theirs[index].length) };
    };
    return steps?.map((step) => ({ ...step, candidates: step.candidates.map(moved) }));
  }

  /** @param {string} level */
  async scene(level) {
    const name = this.#levels.get(level)?.scene;
    return name ? (await loadSavedPacket(name)).head : null;
  }

  /** @type {Source["packets"]} */
  packets = (_, names) => Promise.all(names.map(loadSavedPacket));

  /** @type {Source["downloadStock"]} */
  downloadStock = async (_level, _texture, art) => {
    const { head, body } = await loadSavedPacket(`${art}-download`);
    if (!head.failure) download(new Blob([body.slice(0, head.size)]), head.name);
  };

  /** @type {Source["pictureUrl"]} */
  pictureUrl = (art, frame, view) => {
    const isItsOwnThumbnail = view === "thumb" && (frame > 0 || !this.#thumbnails.has(art));
    return `modpipe-preview/art/${art}-${frame}-${isItsOwnThumbnail ? "full" : view}.webp`;
  };

  /** @type {Source["follow"]} */
  follow = (onBuild) => onBuild(this.#overview);
}
