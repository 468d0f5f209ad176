import { badge, make } from "page/dom.js";
import { SEVERITIES } from "page/wording.js";

/** @param {Build} build @param {Problem} problem @param {string | null} [target] A link to its texture. */
export function problemItem(build, problem, target) {
  const { severity, message, hint, file, line, rule, texture } = problem;
  const typed = build.lineOf(problem);
  return make(
    "li",
    { class: `problem ${severity}` },
    badge(severity, SEVERITIES[severity]),
    make(
      "div",
      {},
      make("p", {}, message),
      line && typed && quotedLine(line, typed),
      make("p", { class: "hint" }, hint),
      make("p", { class: "place" }, `${file}${line ? `:${line}` : ""} · ${rule}`),
    ),
    target && make("a", { href: target }, texture),
  );
}

/** @param {number} line @param {string} text */
export const quotedLine = (line, text) =>
  make("code", { class: "quoted" }, make("i", { title: "Line of the mapping file" }, String(line)), text);
