// One build: which card a texture has in which level, and what is wrong with it.

import { MISSION } from "page/data/address.js";

/** @param {Card[]} cards */
const byKey = (cards) => new Map(cards.map((card) => [card.key, card]));

/** @param {Problem} problem @param {Card} card */
const isAbout = (problem, card) =>
  problem.line ? problem.line === card.line : filesOf(card).includes(problem.file);

/** @param {Card} card */
export const filesOf = (card) => [card.origin, ...(card.other_files ?? [])];

/** @param {Card} card */
export const isFaulty = (card) => card.status !== "replaced" && card.status !== "stock";

/** @param {Problem} problem */
export const isSerious = (problem) => problem.severity !== "info";

export class Build {
  /** Once there is a newer build, the server may no longer have this one's pictures. */
  isOutdated = false;
  /** @type {Map<string, Card[]>} */
  #cards = new Map();
  /** @type {Map<string, Detail | null>} */
  #details = new Map();
  /** @type {Map<string, Promise<Scene | null>>} */
  #scenes = new Map();
  /** By level, once its cards have come. @type {Map<string, { replaced: number, shares: Map<string, number> }>} */
  areas = new Map();
  #source;

  /** @param {Overview} overview @param {Source} source */
  constructor(overview, source) {
    this.#source = source;
    this.overview = overview;
    this.mission = byKey(overview.mission);
    this.levels = new Map(
      overview.levels.map((level) => [
        level.id,
        { ...level, own: byKey(level.own), used: level.used && new Set(level.used) },
      ]),
    );
    this.scopes = [MISSION, ...this.levels.keys()];
    this.overridden = new Set(overview.levels.flatMap((level) => level.own.map((card) => card.key)));
    this.problems = Map.groupBy(overview.diagnostics, (problem) => problem.texture);
  }

  /**
   * A level's cards: what is on its surfaces first, and replacements before what is still stock, of which
   * the largest area comes first.
   * If modpipe has stopped, they are those that the overview tells of.
   * @param {string} id
   */
  async cards(id) {
    const level = this.levels.get(id);
    if (!level) return this.overview.mission;
    const known = this.#cards.get(id);
    if (known) return known;
    const view = await this.#source.level(id).catch(() => null);
    const all = new Map([...this.mission, ...level.own, ...byKey(view?.cards ?? [])]);
    const cards = (view?.keys ?? [...all.keys()].sort()).flatMap((key) => all.get(key) ?? []);
    /** @param {Card} card */
    const rank = (card) => (level.used?.has(card.key) ? 0 : 2) + Number(card.status === "stock");
    const shares = new Map(Object.entries(view?.area?.still_stock ?? {}));
    if (view?.area) this.areas.set(id, { replaced: view.area.replaced, shares });
    /** @param {Card} card */
    const share = (card) => (card.status === "stock" && shares.get(card.key)) || 0;
    cards.sort((a, b) => rank(a) - rank(b) || share(b) - share(a));
    if (view) this.#cards.set(id, cards);
    return cards;
  }

  /** Fails if modpipe has stopped, and is then asked for again the next time. @param {string} level */
  scene(level) {
    const scene = this.#scenes.get(level) ?? this.#source.scene(level);
    this.#scenes.set(level, scene);
    scene.catch(() => this.#scenes.delete(level));
    return scene;
  }

  /** Null if the level has no such texture, or modpipe has stopped. @param {string} level @param {string} key */
  async detail(level, key) {
    const name = `${level}/${key}`;
    if (!this.#details.has(name)) {
      await this.#source.detail(level, key).then(
        (detail) => this.#details.set(name, detail),
        () => {}, // The banner says that modpipe has stopped.
      );
    }
    return this.#details.get(name) ?? null;
  }

  /**
   * In a level, whether it has a replacement of its own; for the mission, whether any level has.
   * @param {string} key
   * @param {string} level
   */
  differs(key, level) {
    return (this.levels.get(level)?.own ?? this.overridden).has(key);
  }

  /** The texture's card in the mission and in each level that has its own. @param {string} key */
  versions(key) {
    /** @type {Map<string, Card>} */
    const versions = new Map();
    for (const scope of this.overridden.has(key) ? this.scopes : [MISSION]) {
      const card = (this.levels.get(scope)?.own ?? this.mission).get(key);
      if (card) versions.set(scope, card);
    }
    return versions;
  }

  /** A level whose surfaces have the texture: this one, or from the mission the first. @param {string} key @param {string} level */
  placeOf(key, level) {
    return (level === MISSION ? this.scopes : [level]).find((id) => this.levels.get(id)?.used?.has(key));
  }

  /** A texture's problems, except those of a line or file that only other levels get. @param {Card} card */
  problemsOf(card) {
    return (this.problems.get(card.key) ?? []).filter(
      (problem) =>
        isAbout(problem, card) ||
        ![...this.versions(card.key).values()].some((other) => isAbout(problem, other)),
    );
  }

  /** How bad the worst of those problems is, leaving out mere notes. @param {Card} card */
  severity(card) {
    if (isFaulty(card)) return "error";
    return this.problemsOf(card).some(isSerious) ? "warning" : "";
  }

  /** The level in which to look at a problem's texture. @param {Problem} problem */
  levelOf(problem) {
    const versions = [...this.versions(problem.texture ?? "")];
    const found =
      versions.find(([, card]) => isAbout(problem, card) && isFaulty(card)) ??
      versions.find(([, card]) => isAbout(problem, card)) ??
      versions.find(([level]) => problem.file.toLowerCase().includes(`/${level}/`)) ??
      versions[0];
    return found?.[0] ?? MISSION;
  }

  /** The line of the mapping file that a problem is about, as it was typed. @param {Problem} problem */
  lineOf({ file, line }) {
    return line && file === this.overview.mappings_file ? this.overview.lines[line] : undefined;
  }
}
