// Documents and pictures from the files that `preview --out` wrote.

import { MISSION } from "page/data/address.js";

/** @implements {Source} */
export class SavedSource {
  isLive = false;
  #saved;

  /** @param {SavedPreview} saved */
  constructor(saved) {
    this.#saved = saved;
  }

  /** @param {string} level */
  async level(level) {
    return new Map(this.#saved.levels).get(level) ?? null;
  }

  /** @param {string} level @param {string} texture */
  async detail(level, texture) {
    const details = this.#saved.details.filter((detail) => detail.card.key === texture);
    const byLevel = new Map(details.map((detail) => [detail.explanation.level, detail]));
    return byLevel.get(level) ?? byLevel.get(MISSION) ?? null;
  }

  /** @type {Source["pictureUrl"]} */
  pictureUrl = (art, frame, view) => `modpipe-preview/art/${art}-${frame}-${view}.png`;

  /** @type {Source["follow"]} */
  follow = (onBuild) => onBuild(this.#saved.overview);
}
