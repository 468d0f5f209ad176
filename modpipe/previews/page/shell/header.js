// The top of the page: the mod's name, a tab for each view, and whether saves still show.

import { link } from "page/data/address.js";
import { byId, fill, make } from "page/dom.js";
import { offerThemes } from "page/shell/theme.js";

export class Header {
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    offerThemes(byId("theme"));
  }

  /** @param {PageState} state */
  show({ build, at, connected }) {
    const { mod, game } = build.overview;
    document.title = [at.texture, mod, "modpipe"].filter(Boolean).join(" · ");
    fill(byId("mod"), mod);
    fill(byId("game"), game);
    const views = this.#page.offered(build);
    const tabs = views.map((view) =>
      make(
        "a",
        { href: link({ view: view.id }), "aria-current": view.id === at.view ? "page" : null },
        view.title,
        view.badge?.(build),
      ),
    );
    fill(byId("views"), ...tabs);
    fill(byId("view-keys"), ...views.map((_, index) => make("kbd", {}, String(index + 1))));
    fill(byId("view-names"), views.map((view) => view.title).join(", "));
    if (!this.#page.source.isLive) return;
    byId("pulse").className = connected ? "live" : "lost";
    fill(byId("pulse"), connected ? "Live" : "Stopped");
  }
}
