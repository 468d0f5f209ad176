// One texture in the grid.

import { isFaulty } from "page/data/build.js";
import { badge, make } from "page/dom.js";
import { showMeButton } from "page/level/show_me.js";
import { thumbnail } from "page/thumbnail.js";
import { count, percent, SOURCES } from "page/wording.js";

/** @type {Record<string, string>} */
const ABSENCES = { stock: "not replaced", replaced: "not shown" };
/** @type {Record<string, string>} */
const SHORT_SOURCES = { pog: "POG", game: "hi-res" };

/**
 * @param {Page} page
 * @param {{ card: Card, paired: boolean, severity: string, differs: boolean, share?: number, place?: string }} facts
 * `paired` puts the stock picture beside the replacement. `share` is that of the level's area, and `place` a
 * level that shows the texture.
 */
export function cardElement(page, { card, paired, severity, differs, share, place }) {
  const { key, status, origin, via, line, frames } = card;
  /** @param {string | undefined} art @param {string} side @param {string} absence */
  const slot = (art, side, absence) =>
    make("div", { class: `slot ${side}` }, art ? thumbnail(page.source, art) : make("span", {}, absence));
  const element = make(
    "div",
    {
      class: `card ${status}`,
      role: "option",
      "data-key": key,
      title: `${key}\n${origin}\n${SOURCES[via] ?? via}`,
    },
    make(
      "div",
      { class: "slots" },
      paired && slot(card.stock, "before", "no stock"),
      slot(card.art, "after", ABSENCES[status] ?? status),
    ),
    make(
      "div",
      { class: "caption" },
      make("b", {}, key),
      frames && make("span", { class: "mark frames", title: count(frames, "frame") }, String(frames)),
      card.glowing && make("span", { class: "mark glow", title: "Glows" }),
      differs && badge("own", "level", "Differs from the mission"),
      severity && badge(severity, isFaulty(card) ? status : "warning"),
    ),
    make(
      "div",
      { class: "origin" },
      make("span", {}, origin.split("/").pop()),
      status !== "stock" && make("span", {}, line ? `line ${line}` : (SHORT_SOURCES[via] ?? "by name")),
      status === "stock" &&
        share &&
        make("span", { title: "Of the level’s surface" }, `${percent(share)} of area`),
    ),
    place && showMeButton(key, place, -1),
  );
  element.onclick = () => page.open(key);
  return element;
}
