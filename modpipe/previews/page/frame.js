// All that surrounds the textures: heading, tabs, levels, filters, and advice when there is nothing to see.

import { MISSION, NO_FILTERS, current, go, link, toggle } from "./address.js";
import { SOURCES, levelName } from "./build.js";
import { $, count, fill, make, number, press } from "./dom.js";
import { isLive } from "./source.js";

export const VIEWS = { textures: "Textures", matrix: "Matrix", problems: "Problems" };

const CHIPS = ["animated", "glowing", "differs"];

export function showContact(answers) {
  $("pulse").className = answers ? "live" : "lost";
  $("pulse").textContent = answers ? "Live" : "Stopped";
  $("pulse").title = answers
    ? "Every save shows up here"
    : "Run modpipe preview again, and this page carries on";
}

export function showFrame(build, at) {
  const { mod, game, failure, diagnostics } = build.overview;
  document.title = [at.texture, mod, "modpipe"].filter(Boolean).join(" · ");
  $("mod").textContent = mod;
  $("game").textContent = game;
  document.body.dataset.view = at.view;
  document.body.classList.toggle("levelless", !build.levels.size);
  document.body.classList.toggle("bare", !build.levels.size && !build.mission.size);
  $("failure").hidden = !failure;
  if (failure) {
    const meanwhile = game ? "Below is the last good build." : "";
    fill($("failure"), make("b", {}, failure.message), ` ${failure.hint} ${meanwhile}`);
  }

  const serious = diagnostics.filter((problem) => problem.severity !== "info");
  const worst = serious.some((problem) => problem.severity === "error") ? "error" : "warning";
  const tab = ([view, name]) =>
    make(
      "a",
      { href: link({ view }), "aria-current": view === at.view ? "page" : null },
      name,
      view === "problems" && serious.length > 0 && make(`span.badge.${worst}`, {}, number(serious.length)),
    );
  fill($("views"), ...Object.entries(VIEWS).map(tab));
  fill($("levels"), ...build.scopes.map((scope) => levelLink(build, scope, scope === at.level)));
  for (const bar of $("levels").querySelectorAll(".bar")) bar.style.setProperty("--share", bar.dataset.share);
  fill($("level"), ...build.scopes.map((scope) => make("option", { value: scope }, levelName(scope))));
  for (const id of ["level", "search", "status", "source"]) if ($(id).value !== at[id]) $(id).value = at[id];
  for (const id of CHIPS) press($(id), at[id]);
}

function levelLink(build, scope, isCurrent) {
  const level = build.levels.get(scope);
  const { replaced, used } = level?.coverage ?? {};
  const own = level?.own.size;
  const figure = level
    ? used
      ? `${replaced}/${used}`
      : own
        ? `+${number(own)}`
        : ""
    : number(build.mission.size);
  const title = [used && `${replaced} of ${used} replaced`, own && `${own} unlike the mission`].filter(
    Boolean,
  );
  return make(
    "a",
    { href: link({ level: scope }), "aria-current": isCurrent ? "true" : null, title: title.join(", ") },
    make("b", {}, levelName(scope)),
    make("span.figure", {}, figure),
    make("span.subtitle", {}, level ? level.title : "Holds in every level"),
    used && make("span.bar", { "data-share": replaced / used }),
  );
}

/** The line above the textures. `shown` of `total` cards pass the filters. */
export function levelSummary(build, scope, shown, total) {
  const level = build.levels.get(scope);
  const { replaced, used } = level?.coverage ?? {};
  return [
    shown === total ? count(total, "texture") : `${number(shown)} of ${count(total, "texture")}`,
    used && `${Math.floor((100 * replaced) / used)}% replaced (${replaced} of ${used})`,
    level?.own.size && `${number(level.own.size)} unlike the mission`,
  ];
}

export function advice(build, at) {
  const { failure, game, mappings_file: file, diagnostics } = build.overview;
  const page = (heading, ...rest) => [make("h2", {}, heading), ...rest];
  const text = (...parts) => make("p", {}, ...parts);
  const code = (words) => make("code", {}, words);
  if (failure && !game)
    return page("The mod cannot be read yet", text("Fix what is said above and save. This page follows."));
  if (at.view === "problems" && !diagnostics.length)
    return page("No problems", text("Every line and file is in order."));
  if (Object.keys(NO_FILTERS).some((key) => at[key])) {
    return page(
      "Nothing matches",
      text(make("a", { href: link(NO_FILTERS) }, "Clear the search and the filters")),
    );
  }
  const problems = diagnostics.some((problem) => problem.severity !== "info");
  return page(
    at.level === MISSION && build.overridden.size
      ? "Nothing is replaced in every level"
      : "Nothing is replaced yet",
    problems && text(make("a", { href: link({ view: "problems" }) }, "The problems"), " may say why."),
    build.levels.size > 0 && text("Pick a level to see its textures."),
    isLive &&
      text(
        "Save a png, tga or dds in the mod’s ",
        code("textures"),
        " folder, named like the texture that it replaces.",
      ),
    isLive && text("Or give it any name, and map a texture to it in ", code(file), ":"),
    isLive && make("pre", {}, "[mission]\nmetl002: dented hull plate"),
    isLive && text(code("modpipe init"), " writes that file for you. This page follows as you save."),
  );
}

$("source").append(...Object.entries(SOURCES).map(([value, name]) => make("option", { value }, name)));
for (const id of ["level", "status", "source"]) $(id).onchange = () => go({ [id]: $(id).value });
for (const id of CHIPS) $(id).onclick = () => toggle(id);
$("search").oninput = () => go({ search: $("search").value }, Boolean(current().search));
