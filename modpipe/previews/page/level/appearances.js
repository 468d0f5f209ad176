// What each of a level's textures looks like at one moment: which picture, and with which tint.

/** @import { Picture, Pictures, Wish } from "page/level/pictures.js" */
/** @import { Settings } from "page/level/settings.js" */

/**
 * Without a `picture`, it is either still `loading` or has none. `aspect` is the stock's width over its height.
 * @typedef {{ picture: Picture | undefined, loading: boolean, aspect: number, tint: number[] }} Appearance
 */

const TINTS = { none: [0, 0, 0, 0], stock: [0.2, 0.55, 1, 0.7], problem: [1, 0.16, 0.16, 0.75] };

export class Appearances {
  /**
   * By texture, the id that was last drawn, which stands in until the next has arrived.
   * @type {Map<string, string>}
   */
  #drawn = new Map();
  /** @type {Map<string, SceneTexture>} */
  textures = new Map();
  /** A texture that neither the game nor the mod has, has no card. @type {Map<string, Card>} */
  cards = new Map();
  /** @type {Map<string, number[]>} */
  #tints = new Map();

  /** @param {Pictures} pictures @param {Settings} settings */
  constructor(pictures, settings) {
    this.pictures = pictures;
    this.settings = settings;
  }

  /** @param {Scene} scene @param {PageState} state */
  update(scene, { build, cards }) {
    this.textures = new Map(scene.textures.map((texture) => [texture.key, texture]));
    this.cards = new Map(cards.map((card) => [card.key, card]));
    /** @param {Card} card */
    const tint = (card) =>
      build.severity(card) ? TINTS.problem : card.status === "stock" ? TINTS.stock : TINTS.none;
    this.#tints = new Map(cards.map((card) => [card.key, tint(card)]));
    this.pictures.failed.clear();
  }

  /** The game shows its own picture where the mod has none that works. @param {SceneTexture} texture */
  #frames({ after, before }, stock = this.settings.stock) {
    return after.length && !(stock && before.length) ? after : before;
  }

  /** @param {SceneTexture} texture @param {SceneFrame} frame */
  #names({ see_through: seeThrough }, { art, frame }) {
    const name = `${art}-${frame}-${this.settings.cartoon ? "cartoon" : "plain"}`;
    return { name, id: `${name} ${seeThrough}` };
  }

  /** The most urgent first. @param {Set<string>} inView @returns {Wish[]} */
  wishes(inView) {
    const textures = [...this.textures.values()];
    /** @type {Map<string, Wish>} */
    const wishes = new Map();
    /** @type {(group: SceneTexture[], need: Wish["need"], stock: boolean) => void} */
    const wish = (group, need, stock) => {
      for (const texture of group) {
        for (const frame of this.#frames(texture, stock)) {
          const { name, id } = this.#names(texture, frame);
          const [{ width, height, glows }, seeThrough] = [frame, texture.see_through];
          if (!wishes.has(id)) wishes.set(id, { id, name, width, height, glows, seeThrough, need });
        }
      }
    };
    wish(
      textures.filter(({ key }) => inView.has(key)),
      "in view",
      this.settings.stock,
    );
    wish(textures, "elsewhere", this.settings.stock);
    wish(textures, "spare", !this.settings.stock);
    return [...wishes.values()];
  }

  /** @param {string} key @param {number} seconds @returns {Appearance} */
  appearance(key, seconds) {
    const texture = this.textures.get(key);
    const frames = texture ? this.#frames(texture) : [];
    const tint = this.settings.tint ? (this.#tints.get(key) ?? TINTS.problem) : TINTS.none;
    if (!texture || !frames.length) return { picture: undefined, loading: false, aspect: 1, tint };
    const frame = frames[(texture.start + Math.floor(seconds / texture.frame_seconds)) % frames.length];
    const { id } = this.#names(texture, frame);
    const loading = !this.pictures.failed.has(id);
    if (this.pictures.get(id) || !loading) this.#drawn.set(key, id);
    const { width, height } = texture.before[0] ?? frame;
    return { picture: this.pictures.get(this.#drawn.get(key) ?? id), loading, aspect: width / height, tint };
  }

  /**
   * When the first of these textures shows its next frame.
   * @param {Set<string>} keys
   * @param {number} seconds
   */
  nextFrame(keys, seconds) {
    const times = [...keys].flatMap((key) => {
      const texture = this.textures.get(key);
      if (!texture || this.#frames(texture).length < 2) return [];
      return [(Math.floor(seconds / texture.frame_seconds) + 1) * texture.frame_seconds];
    });
    return Math.min(...times);
  }
}
