// What `previews/level/scenes.py` sends for the Level view.

/** A level in one build. With a `failure` there is nothing else. `geometry` and `colormap` name packets. */
interface Scene {
  failure: string;
  geometry: string;
  colormap: string;
  /** The sizes in which pictures can be had, rising. */
  sides: number[];
  /** The largest area first. */
  textures: SceneTexture[];
}

/** `after` is empty unless the mod has a picture for it. */
interface SceneTexture {
  key: string;
  see_through: boolean;
  after: SceneFrame[];
  before: SceneFrame[];
  start: number;
  frame_seconds: number;
}

interface SceneFrame {
  art: string;
  frame: number;
  width: number;
  height: number;
  glows: boolean;
}

/** As in `games/mesh.py`. */
interface Panorama {
  repeats: number;
  horizon: number;
  slope: number;
  tiled_to: number;
}

/** Numbers or pixels, and what is needed to read them. */
interface Packet {
  // biome-ignore lint/suspicious/noExplicitAny: The reader of each kind of packet gives its head a type.
  head: any;
  body: Uint8Array;
}
