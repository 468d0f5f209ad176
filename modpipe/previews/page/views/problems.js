// The build's problems, worst first, each linked to its texture.

import { link } from "page/data/address.js";
import { isSerious } from "page/data/build.js";
import { matches } from "page/data/card_filter.js";
import { badge, fill, make } from "page/dom.js";
import { problemItem } from "page/problem_item.js";
import { noProblems } from "page/views/advice.js";
import { ListPane } from "page/views/list_pane.js";
import { count, number, SEVERITIES } from "page/wording.js";

const AT_A_TIME = 200;
const WORST_FIRST = /** @type {Severity[]} */ (Object.keys(SEVERITIES));

/** @type {ViewType} */
export const problemsView = {
  id: "problems",
  title: "Problems",
  listsLevels: false,
  filters: ["problem"],
  badge(build) {
    const serious = build.overview.diagnostics.filter(isSerious);
    const worst = serious.some((problem) => problem.severity === "error") ? "error" : "warning";
    return serious.length > 0 && badge(worst, number(serious.length));
  },
  mount: (root, page, signal) => new ProblemList(root, page, signal),
};

/** Each problem together with its repeats. @param {Overview} overview @param {Problem[]} problems */
function byKind({ diagnostics, first_of_kind }, problems) {
  const firsts = new Map(diagnostics.map((problem, place) => [problem, first_of_kind[place]]));
  return [...Map.groupBy(problems, (problem) => firsts.get(problem)).values()];
}

class ProblemList {
  #list = make("ul");
  #more = make("button");
  #limit = AT_A_TIME;
  #pane;

  /** @param {HTMLElement} root @param {Page} page @param {AbortSignal} signal */
  constructor(root, page, signal) {
    this.#pane = new ListPane(root, page, signal, { id: "problems" });
    this.#pane.scroller.append(this.#list, this.#more);
    this.#more.onclick = () => {
      this.#limit += AT_A_TIME;
      if (page.state) this.show(page.state);
    };
  }

  /** @param {PageState} state */
  show(state) {
    const { build, at } = state;
    const all = build.overview.diagnostics;
    const problems = all.filter((p) =>
      matches(at.problem, [p.texture, p.file, p.message, p.rule, build.lineOf(p)]),
    );
    const groups = WORST_FIRST.map((severity) => problems.filter((problem) => problem.severity === severity));
    const tally = groups
      .filter((group) => group.length)
      .map((g) => count(g.length, SEVERITIES[g[0].severity]));
    /** @param {Problem} problem */
    const item = (problem) =>
      problemItem(
        build,
        problem,
        problem.texture && link({ texture: problem.texture, level: build.levelOf(problem) }),
      );
    /** @param {Problem[]} kind */
    const items = ([first, ...repeats]) => [
      item(first),
      repeats.length > 0 &&
        make(
          "li",
          { class: "repeats" },
          make(
            "details",
            {},
            make("summary", {}, `The same goes for ${number(repeats.length)} more`),
            make("ul", {}, ...repeats.slice(0, AT_A_TIME).map(item)),
          ),
        ),
    ];
    const kinds = byKind(build.overview, groups.flat());
    const hidden = all.length - problems.length;
    this.#pane.show(state, {
      summary: [make("b", {}, tally.join(", ")), hidden && `The search hides ${number(hidden)} more.`],
      advice: problems.length ? null : noProblems(state),
      layOut: () => {
        fill(this.#list, ...kinds.slice(0, this.#limit).flatMap(items));
        this.#more.hidden = kinds.length <= this.#limit;
        this.#more.textContent = `Show more (${number(kinds.length - this.#limit)} left)`;
        return 1;
      },
    });
  }

  focus() {
    this.#pane.scroller.focus();
  }

  /** The browser scrolls the list itself, once it has the focus. @param {KeyboardEvent} event */
  press({ key }) {
    if (/^(Arrow|Page|Home$|End$)/.test(key)) this.focus();
    return false;
  }
}
