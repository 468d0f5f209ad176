import { make } from "./dom.js";
import { pictureUrl } from "./source.js";

const CRISP_SIDE = 128; // art this small is pixel art, or is being enlarged

export function thumbnail(art) {
  const image = make("img", { src: pictureUrl(art, 0, "thumb"), alt: "", draggable: "false" });
  image.onload = () => {
    image.classList.toggle("crisp", Math.max(image.naturalWidth, image.naturalHeight) <= CRISP_SIDE);
    image.classList.add("loaded");
  };
  image.onerror = () => image.classList.add("failed");
  return image;
}

/** A picture that was asked for in the middle of a save may exist now. */
export function retryThumbnails() {
  for (const image of document.querySelectorAll("img.failed")) {
    image.classList.remove("failed");
    image.setAttribute("src", image.getAttribute("src"));
  }
}
