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
    const hidden = all.length - problems.length;
    this.#pane.show(state, {
      summary: [make("b", {}, tally.join(", ")), hidden && `The search hides ${number(hidden)} more.`],
      advice: problems.length ? null : noProblems(state),
      layOut: () => {
        fill(this.#list, ...groups.flat().slice(0, this.#limit).map(item));
        this.#more.hidden = problems.length <= this.#limit;
        this.#more.textContent = `Show more (${number(problems.length - this.#limit)} left)`;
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
