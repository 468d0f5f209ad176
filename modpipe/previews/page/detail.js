// The panel for one texture: its pictures, its facts, and why it gets what it gets.

import { MISSION, link } from "./address.js";
import { SOURCES, isFaulty, levelName } from "./build.js";
import { $, count, fill, make } from "./dom.js";
import { showEasel } from "./easel.js";
import { problemItem } from "./problems.js";

const METHODS = {
  authored: "from a painted map",
  rule: "by a rule in modpipe.toml",
  index: "by palette index",
  colour: "by palette colour",
  light: "as one of the game’s lights",
};
const OUTCOMES = { won: "wins", lost: "loses", "other-level": "idle", absent: "absent" };

/** `detail` is null if the level has no such texture, and no `texture` closes the panel. */
export function showDetail(build, level, texture, detail) {
  $("detail").hidden = !texture;
  $("easel").hidden = !detail;
  showEasel(detail, level, build.overview.encoding);
  if (!texture) return;
  $("name").textContent = texture;
  const status =
    detail &&
    make(`span.badge.${isFaulty(detail.card) ? "error" : detail.card.status}`, {}, detail.card.status);
  fill($("verdict"), status, `in ${level === MISSION ? "the mission" : levelName(level)}`);
  const problems = detail
    ? [...build.problemsOf(detail.card), ...detail.explanation.diagnostics]
    : (build.problems.get(texture) ?? []);
  const distinct = [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
  const list = (notes) => {
    const items = distinct.filter((problem) => (problem.severity === "info") === notes);
    return items.length > 0 && make("ul", {}, ...items.map((problem) => problemItem(problem)));
  };
  fill(
    $("facts"),
    !detail && make("p.hint", {}, "Nothing replaces this texture here, and no stock picture of it is known."),
    list(false),
    detail && facts(detail),
    otherLevels(build, level, texture),
    detail && make("h3", {}, "Why"),
    detail && make("ol.chain", {}, ...detail.explanation.steps.map(stepItem)),
    list(true),
  );
}

function facts({ card, after, before, start, frame_seconds: seconds }) {
  const shots = after.length ? after : before;
  const lit = (after.length || card.status === "stock" ? shots : []).find((shot) => shot.lit);
  const size = (shot) => `${shot.width} × ${shot.height}`;
  const [now, old] = [after[start] ?? after[0], before[start] ?? before[0]];
  const rows = {
    File: card.status !== "stock" && card.origin,
    Source: card.status !== "stock" && SOURCES[card.via] + (card.line ? ` ${card.line}` : ""),
    Size: now && size(now),
    Stock: old && `${old.name}, ${size(old)}`,
    Frames: shots.length > 1 && `${shots.length}, each for ${Math.round(seconds * 1000)} ms`,
    Glow: lit && `${count(lit.lit, "pixel")}, ${METHODS[lit.method]}`,
  };
  const present = Object.entries(rows).filter(([, value]) => value);
  return make("dl", {}, ...present.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
}

function otherLevels(build, level, texture) {
  if (!build.overridden.has(texture)) return null;
  const holders = [...build.versions(texture).keys()];
  const here = holders.includes(level) ? level : MISSION;
  const chip = (scope) =>
    make(
      "a",
      { href: link({ level: scope }), "aria-current": scope === here ? "true" : null },
      levelName(scope),
    );
  return make("section", {}, make("h3", {}, "Versions"), make("p.chips", {}, ...holders.map(chip)));
}

function stepItem({ line, text, outcome, reason, candidates }) {
  const candidate = (file) => make(`li.${file.outcome}`, {}, make("span", {}, file.file), ` ${file.reason}`);
  return make(
    `li.step.${outcome}`,
    {},
    make(`span.badge.${outcome}`, {}, OUTCOMES[outcome]),
    make(
      "div",
      {},
      line
        ? make("code", {}, make("i", { title: "Line of the mapping file" }, String(line)), text)
        : make("p", {}, text),
      make("p.hint", {}, `because ${reason}`),
      make("ul.files", {}, ...candidates.map(candidate)),
    ),
  );
}
