// What to do when a view has nothing to list.

import { link, MISSION, NO_FILTERS, offersEditing } from "page/data/address.js";
import { isSerious } from "page/data/build.js";
import { cardFilter } from "page/data/card_filter.js";
import { make } from "page/dom.js";
import { levelName } from "page/wording.js";

const MAX_LEVELS = 12;

/** @param {string} words */
const heading = (words) => make("h2", {}, words);
/** @param {Child[]} parts */
const text = (...parts) => make("p", {}, ...parts);
/** @param {string} words */
const code = (words) => make("code", {}, words);
/** @param {Partial<Address>} changes @param {string} words */
const linkTo = (changes, words) => make("a", { href: link(changes) }, words);

/** @param {PageState} state @returns {Child[] | null} */
function unreadOrFiltered(state) {
  const { build, at, view } = state;
  if (build.overview.failure && !build.overview.game) {
    return [
      heading("The mod cannot be read yet"),
      text("Fix what is said above and save. This page follows."),
    ];
  }
  if (!view.filters.some((key) => at[key])) return null;
  return [
    heading("Nothing matches"),
    ...(view.id === "problems" ? [] : elsewhere(state)),
    text(linkTo(NO_FILTERS, "Clear the search and the filters")),
  ];
}

/** Where else the filters would find something. @param {PageState} state @returns {Child[]} */
function elsewhere({ build, at, view }) {
  const finding = build.overview.levels.filter(({ id, own }) =>
    own.some(cardFilter(build, { ...at, level: id })),
  );
  const hasStock = at.status === "stock" && (at.level === MISSION || !view.listsLevels);
  const levels = hasStock ? build.overview.levels.filter((level) => level.used) : finding;
  const links = levels
    .slice(0, MAX_LEVELS)
    .map(({ id }) => linkTo({ view: "textures", level: id }, levelName(id)));
  const why = hasStock ? "Only replacements are listed here." : "Other levels have textures that match.";
  return [
    links.length > 0 && text(`${why} Pick a level:`),
    links.length > 0 && make("p", { class: "chips" }, ...links),
    hasStock &&
      !links.length &&
      text("Stock textures need the game’s files. Give them with ", code("--game-dir"), "."),
    at.status === "problems" &&
      build.overview.diagnostics.some(isSerious) &&
      text(linkTo({ view: "problems" }, "See all the problems")),
  ];
}

/** @param {PageState} state */
export const noProblems = (state) =>
  unreadOrFiltered(state) ?? [heading("No problems"), text("Every line and file is in order.")];

/** @param {PageState} state @param {boolean} isLive @returns {Child[]} */
export function noTextures(state, isLive) {
  const { build, at } = state;
  const howTo = [
    text(
      "Save a png, tga or dds in the mod’s ",
      code("textures"),
      " folder, named like the texture that it replaces.",
    ),
    text("Or give it any name, and map a texture to it in ", code(build.overview.mappings_file), ":"),
    make("pre", {}, "[mission]\nmetl002: dented hull plate"),
    text(code("modpipe init"), " writes that file for you. This page follows as you save."),
  ];
  const byEditing = [
    text("Then drop a picture on one, or click it and press ", make("b", {}, "Paint this"), "."),
    text(
      "You can also ",
      linkTo({ view: "level" }, "fly through a level"),
      " and drop pictures on its walls.",
    ),
  ];
  const onlyInLevels = at.level === MISSION && build.overridden.size > 0;
  return (
    unreadOrFiltered(state) ?? [
      heading(onlyInLevels ? "Nothing is replaced in every level" : "Nothing is replaced yet"),
      build.overview.diagnostics.some(isSerious) &&
        text(linkTo({ view: "problems" }, "The problems"), " may say why."),
      build.levels.size > 0 && text("Pick a level to see its textures."),
      ...(offersEditing() && build.levels.size > 0 ? byEditing : isLive ? howTo : []),
    ]
  );
}
