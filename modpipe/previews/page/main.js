// The page is drawn from two things: the newest build and the address.

import { MISSION, NO_FILTERS, current, go } from "./address.js";
import { Build, levelName } from "./build.js";
import { showDetail } from "./detail.js";
import { $, count, fill, make } from "./dom.js";
import { EASEL_KEYS } from "./easel.js";
import { VIEWS, advice, levelSummary, showContact, showFrame } from "./frame.js";
import { showGrid } from "./grid.js";
import { matrixKeys, showMatrix } from "./matrix.js";
import { matchingProblems, showProblems, tally } from "./problems.js";
import { follow, loadDetail } from "./source.js";
import { switchTheme } from "./theme.js";
import { retryThumbnails } from "./thumbnail.js";

const PANES = { textures: $("grid"), matrix: $("matrix"), problems: $("problems") };

let build = null;
let renders = 0;
let listed = ""; // the choices that made the list in view; when they change it starts at the top

/** The address, without what this build does not have. */
function place() {
  const at = current();
  if (!build.levels.has(at.level)) at.level = MISSION;
  if (!Object.hasOwn(VIEWS, at.view)) at.view = "textures";
  return at;
}

async function render() {
  if (!build) return;
  const [turn, at] = [++renders, place()];
  let cards, detail;
  try {
    [cards, detail] = await Promise.all([
      build.cards(at.level),
      at.texture && loadDetail(at.level, at.texture),
    ]);
  } catch {
    return showContact(false);
  }
  if (turn !== renders) return;
  const hadFocus = $("detail").contains(document.activeElement);
  showFrame(build, at);
  showDetail(build, at.level, at.texture, detail || null);
  showView(at, cards);
  if (hadFocus && !at.texture) PANES[at.view].focus();
  if (
    at.texture &&
    !document.querySelector("main").checkVisibility({ visibilityProperty: true }) &&
    !hadFocus
  ) {
    $("detail").focus(); // in a narrow window it covers the list
  }
}

function showView(at, cards) {
  const filters = Object.keys(NO_FILTERS).map((key) => at[key]);
  const choices = JSON.stringify([at.view, at.view === "textures" && at.level, filters]);
  const reveal = (items, ...summary) => {
    for (const [view, pane] of Object.entries(PANES)) pane.hidden = view !== at.view || !items.length;
    if (listed !== choices) PANES[at.view].scrollTop = 0;
    listed = choices;
    $("empty").hidden = items.length > 0;
    fill($("empty"), ...(items.length ? [] : advice(build, at)));
    fill($("summary"), ...summary.map((part) => items.length > 0 && part && make("span", {}, part)));
  };
  if (at.view === "textures") {
    const passing = cards.filter(build.filter(at, at.level));
    reveal(
      passing,
      make("b", {}, levelName(at.level)),
      ...levelSummary(build, at.level, passing.length, cards.length),
    );
    showGrid(
      build,
      at.level,
      passing,
      cards.some((card) => card.stock),
      at.texture,
    );
  } else if (at.view === "matrix") {
    const keys = matrixKeys(build, build.filter(at, MISSION));
    const legend = (kind, words) => make(`span.legend.${kind}`, {}, words);
    const legends = [
      legend("own", "a level’s own"),
      legend("same", "as in the mission"),
      legend("none", "not replaced"),
    ];
    const blank = build.overview.levels.some((level) => level.used) && "blank: not on the level’s surfaces";
    reveal(keys, make("b", {}, count(keys.length, "texture")), ...legends, blank);
    showMatrix(build, keys, at.level, at.texture);
  } else {
    const problems = matchingProblems(build, at.search);
    reveal(problems, make("b", {}, tally(problems)));
    showProblems(build, problems);
  }
}

function stepLevel(by) {
  const level = build.scopes[build.scopes.indexOf(place().level) + by];
  if (level) go({ level });
}

const KEYS = {
  "/": () => $("search").select(),
  "?": () => $("help").togglePopover(),
  "[": () => stepLevel(-1),
  "]": () => stepLevel(1),
  ...Object.fromEntries(Object.keys(VIEWS).map((view, index) => [index + 1, () => go({ view })])),
};

addEventListener("keydown", (event) => {
  const isAltGr = event.getModifierState("AltGraph"); // which many keyboards need for [ and ]
  if (!build || event.metaKey || ((event.ctrlKey || event.altKey) && !isAltGr)) return;
  const pane = PANES[place().view];
  let action;
  if (event.target === $("search")) {
    action = ["Enter", "ArrowDown"].includes(event.key) && (() => pane.focus());
  } else if (event.key === "Escape") {
    action = !$("help").matches(":popover-open") && (() => go({ texture: "" }));
  } else if (event.target === document.body && event.key.startsWith("Arrow")) {
    action = () => pane.focus();
  } else if (event.target.tagName !== "SELECT") {
    action = KEYS[event.key] ?? (current().texture && EASEL_KEYS[event.key.toLowerCase()]);
  }
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", render);
$("close").onclick = () => go({ texture: "" });
$("theme").onclick = switchTheme;

follow(async (overview) => {
  build = new Build(overview);
  await render();
  retryThumbnails();
}, showContact);
