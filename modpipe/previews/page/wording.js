import { MISSION } from "page/data/address.js";

/** What a texture's replacement comes from. @type {Record<string, string>} */
export const SOURCES = {
  level: "Level’s line",
  mission: "Mission’s line",
  "level-file": "Level’s folder",
  file: "Same-named file",
  pog: "Level’s POG",
  game: "The game",
};

export const SEVERITIES = { error: "error", warning: "warning", info: "note" };

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/** @param {number} value @param {string} noun */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {string} id */
export function levelName(id) {
  const [, secret, digits] = id.match(/^(s?)level(\d+)$/) ?? [];
  if (digits) return `${secret ? "Secret" : "Level"} ${Number(digits)}`;
  return id === MISSION ? "Mission" : id.toUpperCase();
}

/** @param {number} share */
export const percent = (share) =>
  share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
