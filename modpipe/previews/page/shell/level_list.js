// The levels, as a list beside the view and as a menu for narrow windows.

import { go, link } from "page/data/address.js";
import { byId, fill, make } from "page/dom.js";
import { levelName, number } from "page/wording.js";

export class LevelList {
  #list = byId("levels");
  #menu = byId("level", HTMLSelectElement);
  #revealed = "";

  constructor() {
    this.#menu.onchange = () => go({ level: this.#menu.value });
  }

  /** @param {PageState} state */
  show({ build, at, view }) {
    this.#list.hidden = this.#menu.hidden = !view.listsLevels || !build.levels.size;
    fill(this.#list, ...build.scopes.map((scope) => levelLink(build, scope, scope === at.level)));
    fill(this.#menu, ...build.scopes.map((scope) => make("option", { value: scope }, levelName(scope))));
    this.#menu.value = at.level;
    const wanted = this.#list.checkVisibility() ? at.level : "";
    if (wanted !== this.#revealed) {
      this.#list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    }
    this.#revealed = wanted;
  }
}

/** @param {Build} build @param {string} scope @param {boolean} isCurrent */
function levelLink(build, scope, isCurrent) {
  const level = build.levels.get(scope);
  const { replaced = 0, used = 0 } = level?.coverage ?? {};
  const own = level?.own.size ? `+${number(level.own.size)}` : "";
  const figure = used ? `${replaced}/${used}` : own;
  return make(
    "a",
    {
      href: link({ level: scope }),
      "aria-current": isCurrent ? "true" : null,
      title: used ? `${replaced} of ${used} replaced` : null,
    },
    make("b", {}, levelName(scope)),
    make("span", { class: "figure" }, level ? figure : number(build.mission.size)),
    make("span", { class: "subtitle" }, level ? level.title : "Holds in every level"),
    used && make("progress", { value: replaced, max: used }),
  );
}
