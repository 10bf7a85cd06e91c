import { h, note } from "../dom.js";
import type { ViewOptions } from "../options.js";
import { sanitize } from "../sanitize.js";

/** Clips and images aside. */
const MAX_MARKUP_CHARS = 1_000_000;
const DATA_URL = /^data:((?:audio|video)\/[\w.+-]+)[^,]*;base64,\s*/i;
/**
 * How WAV, Ogg, FLAC, MP3, AAC, WebM and MP4 begin. Browsers go by the bytes and not by the stated type, and would
 * follow the URLs in a playlist.
 */
const SIGNATURE = /^(RIFF|OggS|fLaC|ID3|\xff[\xe0-\xff]|.E\xdf\xa3|.{4}ftyp(?!qt))/s;

/** The browser's own player for a clip in a data: URL. It never starts by itself. */
export function clipView(kind: "audio" | "video", url: string): HTMLElement {
  const [prefix, type] = DATA_URL.exec(url) ?? [];
  if (!prefix) return note(`This ${kind} is not in the output itself, and outputs make no requests.`);
  const base64 = url.slice(prefix.length).replace(/\s/g, "");
  if (!/^[\w+/]{16}/.test(base64) || !SIGNATURE.test(atob(base64.slice(0, 16)))) {
    return note(`This ${kind} is not WAV, MP3, AAC, Ogg, FLAC, WebM or MP4.`);
  }
  const player = h(kind, { controls: true, preload: "metadata", src: `data:${type};base64,${base64}` });
  player.style.maxWidth = "100%";
  player.onerror = () =>
    player.replaceWith(note(`This ${kind} cannot be played by this browser, or under this page's policy.`));
  return player;
}

/** Markup, sanitised as any other, with a player of ours for each of its `<audio>` and `<video>`. */
export function markupWithClips(html: string, options: ViewOptions): HTMLElement {
  if (html.replace(/;base64,[\w+/=]+/g, "").length > MAX_MARKUP_CHARS) throw new Error("its markup is too large");
  const parsed = new DOMParser().parseFromString(`<body>${html}`, "text/html");
  const players = [...parsed.querySelectorAll("audio, video")].map((clip, index) => {
    const source = clip.getAttribute("src") ?? clip.querySelector("source")?.getAttribute("src") ?? "";
    const player = clipView(clip.localName === "audio" ? "audio" : "video", source);
    for (const name of ["width", "height", "loop"]) {
      const value = clip.getAttribute(name);
      if (value !== null) player.setAttribute(name, value);
    }
    clip.replaceWith(Object.assign(parsed.createElement("span"), { className: `clip-${index}` }));
    return player;
  });
  const view = sanitize(parsed.body.innerHTML, options);
  for (const [index, player] of players.entries()) view.querySelector(`.clip-${index}`)?.replaceWith(player);
  return view;
}
