// What the panel says below the picture.

import { link, MISSION } from "page/data/address.js";
import { isSerious } from "page/data/build.js";
import { badge, byId, fill, make } from "page/dom.js";
import { problemItem, quotedLine } from "page/problem_item.js";
import { count, levelName, SOURCES } from "page/wording.js";

/** @type {Record<string, string>} */
const METHODS = {
  authored: "from a painted map",
  rule: "by a rule in modpipe.toml",
  index: "by palette index",
  colour: "by palette colour",
  light: "as one of the game’s lights",
  stock: "carried over from the game’s texture",
};
const OUTCOMES = { won: "wins", lost: "loses", "other-level": "idle" };

/** @param {PageState} state */
export function showFacts({ build, at, detail, connected }) {
  const problems = detail
    ? [...build.problemsOf(detail.card), ...detail.explanation.diagnostics]
    : (build.problems.get(at.texture) ?? []);
  const distinct = [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
  /** @param {Problem[]} some */
  const list = (some) =>
    some.length > 0 && make("ul", {}, ...some.map((problem) => problemItem(build, problem)));
  const absence = connected
    ? "Nothing replaces this texture here, and no stock picture of it is known."
    : "This texture cannot be shown until modpipe runs again.";
  fill(byId("trouble"), !detail && make("p", { class: "hint" }, absence), list(distinct.filter(isSerious)));
  byId("frame-facts").hidden = !detail;
  fill(
    byId("reasons"),
    versions(build, at),
    detail && make("h3", {}, "Why"),
    detail && make("ol", { class: "chain" }, ...detail.explanation.steps.map(stepItem)),
    list(distinct.filter((problem) => !isSerious(problem))),
  );
}

/**
 * @param {Detail} detail
 * @param {FrameInfo | undefined} frame The one that is showing.
 * @param {FrameInfo | undefined} stock What that frame replaces.
 */
export function showFrameFacts({ card, after, before, frame_seconds: seconds }, frame, stock) {
  /** @param {FrameInfo} of */
  const size = (of) => `${of.width} × ${of.height}`;
  const own = after.length ? frame : undefined;
  const frames = (own ? after : before).length;
  const lit = own || card.status === "stock" ? frame : undefined;
  const glows = lit && (own ? after : before).some((other) => other.lit);
  const rows = {
    File: own?.stock ? "None for this frame" : (own?.name ?? (card.status !== "stock" && card.origin)),
    Source: card.status !== "stock" && `${SOURCES[card.via] ?? card.via} ${card.line ?? ""}`.trim(),
    Size: own && size(own),
    Stock: stock && `${stock.name}, ${size(stock)}`,
    Frames: frames > 1 && `${frames}, each for ${Math.round(seconds * 1000)} ms`,
    Glow:
      glows && (lit.lit ? `${count(lit.lit, "pixel")}, ${METHODS[lit.method ?? ""]}` : "None in this frame"),
  };
  const present = Object.entries(rows).filter(([, value]) => value);
  fill(
    byId("frame-facts"),
    ...present.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]),
  );
}

/** @param {Build} build @param {Address} at */
function versions(build, { level, texture }) {
  if (!build.overridden.has(texture)) return null;
  const scopes = [...build.versions(texture).keys()];
  const here = scopes.includes(level) ? level : MISSION;
  const chips = scopes.map((scope) =>
    make(
      "a",
      { href: link({ level: scope }), "aria-current": scope === here ? "true" : null },
      levelName(scope),
    ),
  );
  return make("section", {}, make("h3", {}, "Versions"), make("p", { class: "chips" }, ...chips));
}

/** @param {Step} step */
function stepItem({ layer, line, text, outcome, reason, candidates }) {
  const files = candidates.map((file) =>
    make("li", { class: file.outcome }, make("span", {}, file.file), ` ${file.reason}`),
  );
  return make(
    "li",
    { class: `step ${outcome}` },
    badge(outcome, OUTCOMES[outcome]),
    make(
      "div",
      {},
      line ? quotedLine(line, text) : make("p", {}, text),
      layer && line ? make("p", { class: "hint" }, `in ${layer}`) : null,
      make("p", { class: "hint" }, `because ${reason}`),
      make("ul", { class: "files" }, ...files),
    ),
  );
}
