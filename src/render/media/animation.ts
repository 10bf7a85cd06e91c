// matplotlib's `to_jshtml` is a list of pictures and a script that shows them. We take the pictures and leave the script.

import { h } from "../dom.js";
import { showImage } from "../images.js";
import type { ViewOptions } from "../options.js";
import { styled } from "../styled.js";
import css from "./animation.css?inline";

const FRAME = /^ *frames\[\d+\] = "(data:image\/[\w+]+;base64,[^"]*)"/gm;
const INTERVAL = /new Animation\(frames, img_id, slider_id, ([\d.]+)/;
const MODE = /value="(once|loop|reflect)" id="\w+"\s+checked/;
const MODES = { once: "Once", loop: "Loop", reflect: "Back and forth" };

/** A player, at rest on the first frame. Saved markup can have no player, and gets the last frame. */
export function animationView(html: string, { whole }: ViewOptions): HTMLElement {
  const frames = [...html.matchAll(FRAME)].map(([, url = ""]) => url.replace(/\\\r?\n/g, ""));
  if (frames.length === 0) throw new Error("its animation has no frames in it");
  const last = frames.length - 1;
  const image = h("img", { alt: "Animation" });
  const figure = h("div", { className: "sandtab-figure" }, image);
  showImage(image, frames[whole ? last : 0] as string);
  if (whole) return figure;

  const intervalMs = Math.max(10, Number(INTERVAL.exec(html)?.[1]) || 200);
  const play = h("button", { type: "button" }, "Play");
  const slider = h("input", { type: "range", max: String(last), value: "0", ariaLabel: "Frame" });
  const counter = h("span", {}, `1 / ${frames.length}`);
  const mode = h(
    "select",
    { ariaLabel: "Repeat" },
    ...Object.entries(MODES).map(([key, label]) => new Option(label, key)),
  );
  mode.value = MODE.exec(html)?.[1] ?? "loop";
  let timer: ReturnType<typeof setInterval> | undefined;
  let direction = 1;

  function goTo(index: number): void {
    slider.valueAsNumber = index;
    image.src = frames[slider.valueAsNumber] as string;
    counter.textContent = `${slider.valueAsNumber + 1} / ${frames.length}`;
  }

  function pause(): void {
    clearInterval(timer);
    timer = undefined;
    play.textContent = "Play";
  }

  function step(): void {
    const at = slider.valueAsNumber;
    if (!image.isConnected || (mode.value === "once" && at === last)) return void pause();
    if (mode.value !== "reflect" || at === 0) direction = 1;
    else if (at === last) direction = -1;
    goTo((at + direction) % frames.length);
  }

  play.onclick = () => {
    if (timer) return pause();
    if (slider.valueAsNumber === last) goTo(0);
    timer = setInterval(step, intervalMs);
    play.textContent = "Pause";
  };
  slider.oninput = () => {
    pause();
    goTo(slider.valueAsNumber);
  };
  return styled("sandtab-animation", css, figure, h("div", {}, play, slider, counter, mode));
}
