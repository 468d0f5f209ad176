import { filesOf } from "page/data/build.js";

/** The choice in the menu of kinds that keeps only what is on a level's walls, floors and ceilings. */
export const SURFACES = "surfaces";

/** @param {string} search @param {(string | null | undefined)[]} texts */
export function matches(search, texts) {
  const all = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/**
 * A test for the cards of `at.level`, from the filters in the address.
 * @param {Build} build
 * @param {Address} at
 * @returns {(card: Card) => unknown}
 */
export function cardFilter(
  build,
  { level, search, kind, status, source, layer, animated, glowing, differs },
) {
  const used = build.levels.get(level)?.used;
  return (card) =>
    (!kind || (kind === SURFACES ? (used?.has(card.key) ?? true) : card.kind === kind)) &&
    (!status || (status === "problems" ? build.severity(card) : card.status === status)) &&
    (!source || card.via === source || (source === "level-file" && card.in_level_folder)) &&
    (!layer || card.layer?.normalize().toLowerCase() === layer) &&
    (!animated || card.frames) &&
    (!glowing || card.glowing) &&
    (!differs || build.differs(card.key, level)) &&
    (!search || matches(search, [card.key, ...filesOf(card)]));
}
