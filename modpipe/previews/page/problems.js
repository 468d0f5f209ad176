// The diagnostics, worst first, each linked to its texture.

import { link } from "./address.js";
import { SEVERITIES } from "./build.js";
import { $, count, fill, make, number } from "./dom.js";

const AT_A_TIME = 200;
const WORDS = { error: "error", warning: "warning", info: "note" };

let limit = AT_A_TIME;

export function tally(problems) {
  const groups = Map.groupBy(problems, (problem) => problem.severity);
  const present = SEVERITIES.filter((severity) => groups.has(severity));
  return present.map((severity) => count(groups.get(severity).length, WORDS[severity])).join(", ");
}

export function matchingProblems(build, search) {
  const words = search.toLowerCase().split(/\s+/);
  const text = (problem) =>
    [problem.texture, problem.file, problem.message, problem.rule].join(" ").toLowerCase();
  return build.overview.diagnostics
    .filter((problem) => words.every((word) => text(problem).includes(word)))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

export function problemItem(problem, target) {
  return make(
    `li.problem.${problem.severity}`,
    {},
    make(`span.badge.${problem.severity}`, {}, WORDS[problem.severity]),
    make(
      "div",
      {},
      make("p", {}, problem.message),
      make("p.hint", {}, problem.hint),
      make("p.place", {}, `${problem.file}${problem.line ? `:${problem.line}` : ""} · ${problem.rule}`),
    ),
    target && make("a", { href: target }, problem.texture),
  );
}

export function showProblems(build, problems) {
  const target = (problem) =>
    problem.texture && link({ texture: problem.texture, level: build.levelOf(problem) });
  const left = problems.length - limit;
  fill(
    $("problems"),
    make("ul", {}, ...problems.slice(0, limit).map((problem) => problemItem(problem, target(problem)))),
    left > 0 && make("button", { id: "more" }, `Show more (${number(left)} left)`),
  );
  $("problems").onclick = (event) => {
    if (event.target.id !== "more") return;
    limit += AT_A_TIME;
    showProblems(build, problems);
  };
}
