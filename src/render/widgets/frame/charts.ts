import { messageOf } from "../../../protocol/errors.js";
import { type ChartRequest, type DrawnChart, drawChart } from "../../charts/draw.js";
import type { Chart } from "../../charts/kinds.js";
import { h, note } from "../../dom.js";
import type { Page } from "../../sealed/inside.js";
import type { FromWidgetFrame } from "../messages.js";

/** The charts inside Output widgets. A sealed frame can hold no other, so they are drawn here, by what the page supplies. */
export class Charts {
  readonly #asked = new Map<number, (answer: ChartRequest | string) => void>();
  readonly #drawn = new Set<DrawnChart>();
  #serial = 0;
  /** A chart that a slider redraws is as tall as the last, so the room is kept for it. */
  #lastHeight = 0;

  constructor(private readonly page: Page<FromWidgetFrame>) {}

  async draw(chart: Chart, place: HTMLElement): Promise<{ remove(): void }> {
    place.style.minHeight = `${this.#lastHeight}px`;
    const drawn = await this.#drawIfStillShown(chart, place).catch((error) => {
      place.replaceChildren(note(`This chart cannot be shown: ${messageOf(error).slice(0, 300)}`));
    });
    place.style.minHeight = "";
    if (!drawn) return place;
    this.#lastHeight = place.offsetHeight || this.#lastHeight;
    this.#drawn.add(drawn);
    return { remove: () => this.#drawn.delete(drawn) && drawn.dispose() };
  }

  supply(serial: number, answer: ChartRequest | string): void {
    this.#asked.get(serial)?.(answer);
    this.#asked.delete(serial);
  }

  restyle(): Promise<unknown> {
    return Promise.allSettled([...this.#drawn].map((chart) => chart.restyle()));
  }

  async #drawIfStillShown(chart: Chart, place: HTMLElement): Promise<DrawnChart | undefined> {
    const serial = ++this.#serial;
    this.page.send({ type: "chart", serial, chart });
    const answer = await new Promise<ChartRequest | string>((resolve) => this.#asked.set(serial, resolve));
    if (typeof answer === "string") throw new Error(answer);
    return place.isConnected ? drawChart(place.appendChild(h("div")), answer, this.page) : undefined;
  }
}
