// One build: which card a texture has in which level, and which cards pass the filters.

import { MISSION } from "./address.js";
import { loadLevel } from "./source.js";

export const SOURCES = {
  level: "Level’s line",
  mission: "Mission’s line",
  "level-file": "Level’s folder",
  file: "Same-named file",
  pog: "Level’s POG",
  game: "The game",
};
export const SEVERITIES = ["error", "warning", "info"];

const byKey = (cards) => new Map(cards.map((card) => [card.key, card]));
const names = (problem, card) => (problem.line ? problem.line === card.line : problem.file === card.origin);

export const isFaulty = (card) => card.status !== "replaced" && card.status !== "stock";

export function levelName(id) {
  const [, secret, digits] = id.match(/^(s?)level(\d+)$/) ?? [];
  if (digits) return `${secret ? "Secret" : "Level"} ${Number(digits)}`;
  return id === MISSION ? "Mission" : id.toUpperCase();
}

export class Build {
  #cards = new Map();

  constructor(overview) {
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

  /** A level's cards: replacements first, then what is still stock. */
  async cards(level) {
    if (!this.#cards.has(level)) this.#cards.set(level, await this.#load(level));
    return this.#cards.get(level);
  }

  async #load(level) {
    if (level === MISSION) return this.overview.mission;
    const view = (await loadLevel(level)) ?? { keys: [], cards: [] };
    const all = new Map([...this.mission, ...this.levels.get(level).own, ...byKey(view.cards)]);
    const cards = (view.keys ?? [...all.keys()].sort()).map((key) => all.get(key)).filter(Boolean);
    return cards.sort((a, b) => (a.status === "stock") - (b.status === "stock"));
  }

  /** In a level, whether it has a replacement of its own; for the mission, whether any level has. */
  differs(key, level) {
    return level === MISSION ? this.overridden.has(key) : this.levels.get(level).own.has(key);
  }

  /** The texture's card in the mission and in each level that has its own, by scope. */
  versions(key) {
    const scopes = this.overridden.has(key) ? this.scopes : [MISSION];
    const cards = scopes.map((scope) => [scope, (this.levels.get(scope)?.own ?? this.mission).get(key)]);
    return new Map(cards.filter(([, card]) => card));
  }

  /** What is said about a texture, except about a line or file that only other levels get. */
  problemsOf(card) {
    const isAnothers = (problem) =>
      [...this.versions(card.key).values()].some((other) => names(problem, other));
    return (
      this.problems.get(card.key)?.filter((problem) => names(problem, card) || !isAnothers(problem)) ?? []
    );
  }

  /** The worst of that, leaving out mere notes. */
  severity(card) {
    if (isFaulty(card)) return "error";
    return this.problemsOf(card).some((problem) => problem.severity !== "info") ? "warning" : "";
  }

  /** The level in which to look at a problem's texture. */
  levelOf(problem) {
    const versions = [...this.versions(problem.texture)];
    const [scope] = versions.find(([, card]) => names(problem, card) && isFaulty(card)) ??
      versions.find(([, card]) => names(problem, card)) ??
      versions.find(([level]) => problem.file.toLowerCase().includes(`/${level}/`)) ??
      versions[0] ?? [MISSION];
    return scope;
  }

  /** A test for cards, from the filters in the address. */
  filter({ search, status, source, animated, glowing, differs }, level) {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    return (card) =>
      (!status || (status === "problems" ? this.severity(card) : card.status === status)) &&
      (!source || card.via === source) &&
      (!animated || card.frames) &&
      (!glowing || card.glowing) &&
      (!differs || this.differs(card.key, level)) &&
      words.every((word) => card.key.includes(word) || card.origin.toLowerCase().includes(word));
  }
}
