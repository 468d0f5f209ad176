// How the parts of the page fit together.

type Build = import("page/data/build.js").Build;
type Page = import("page/page.js").Page;
type Address = typeof import("page/data/address.js").DEFAULTS;
type Filter = keyof typeof import("page/data/address.js").NO_FILTERS;
type Child = Node | string | false | 0 | null | undefined;
type PictureView = "thumb" | "draft" | "full" | "glow" | "halo" | "cartoon" | "cartoon-glow" | MapChannel;

/** All that the page is drawn from. */
interface PageState {
  /** Each save gives a new one. */
  build: Build;
  /** The address, with a view and a level that exist. */
  at: Address;
  view: ViewType;
  /** The cards of the level in the address, before any filter. */
  cards: Card[];
  /** The open texture. It is null if none is open, the level has no such texture, or modpipe has stopped. */
  detail: Detail | null;
  /** False once modpipe has stopped answering. */
  connected: boolean;
}

/** A piece of the page. `show` is called whenever the state changes. */
interface Part {
  show(state: PageState): void;
}

/** One tab of the page. */
interface ViewType {
  id: string;
  title: string;
  /** Whether the list of levels stands beside it. */
  listsLevels: boolean;
  filters: Filter[];
  /** Whether it has a tab for this build. Without this method it always has. */
  isOffered?(build: Build): boolean;
  /** Asks early for what it will need, so that this comes along with the cards. */
  prepare?(build: Build, at: Address): void;
  badge?(build: Build): Child;
  /** Fills `root`, which is removed afterwards. `signal` aborts then, for listeners outside `root`. */
  mount(root: HTMLElement, page: Page, signal: AbortSignal): View;
}

interface View extends Part {
  focus(): void;
  /** Gets each key that no control needs, before the page's own shortcuts do. True means that it used it. */
  press?(event: KeyboardEvent): boolean;
  dispose?(): void;
}

/** Where documents and pictures come from. A request fails only if modpipe has stopped. */
interface Source {
  isLive: boolean;
  level(level: string): Promise<LevelCards | null>;
  detail(level: string, texture: string): Promise<Detail | null>;
  scene(level: string): Promise<Scene | null>;
  /** Those that the level's scene names, in this order. */
  packets(level: string, names: string[]): Promise<Packet[]>;
  /** Hands the user the game's picture as a file to paint on. `art` is its id. */
  downloadStock(level: string, texture: string, art: string): void;
  pictureUrl(art: string, frame: number, view: PictureView, query?: Record<string, string>): string;
  /**
   * Calls `onBuild` with each build's overview, and `onContact` with whether modpipe answers. Before a build,
   * `onSave` may get the addresses of large images as they were just saved, by the names of their files.
   */
  follow(
    onBuild: (overview: Overview) => void,
    onContact: (answers: boolean) => void,
    onSave: (pictures: Map<string, string>) => void,
  ): void;
}
