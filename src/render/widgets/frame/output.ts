import { DOMWidgetModel, DOMWidgetView } from "@jupyter-widgets/base";
import type { Output } from "../../../protocol/outputs.js";
import { widgetIn } from "../../../protocol/widgets.js";
import { chartIn } from "../../charts/kinds.js";
import { h } from "../../dom.js";
import type { ViewOptions } from "../../options.js";
import { OutputArea } from "../../output-area.js";
import type { Charts } from "./charts.js";

/** What views need of the manager beyond Jupyter's interface. */
export interface Drawer {
  runsScripts: boolean;
  charts: Charts;
  draw(id: string, place: HTMLElement): Promise<DOMWidgetView>;
}

export class OutputModel extends DOMWidgetModel {
  override defaults() {
    return { ...super.defaults(), _view_module: "@jupyter-widgets/output", _view_name: "OutputView", outputs: [] };
  }
}

/** Draws an Output's content as a cell's is drawn. */
export class OutputView extends DOMWidgetView {
  // Backbone calls methods from its constructor, before private fields exist.
  declare private area?: OutputArea;
  declare private shown: Output[];
  declare private parts: Map<HTMLElement, Promise<{ remove(): unknown }>>;

  override render(): void {
    this.el.classList.add("jupyter-widgets", "widget-output");
    this.shown = [];
    this.parts = new Map();
    void this.displayed.then(() => {
      const options: ViewOptions = { inFrame: (bundle) => this.drawPart(bundle) };
      this.area = new OutputArea(this.el, options);
      this.update();
    });
  }

  override update(): void {
    const outputs = this.model.get("outputs");
    if (!this.area || !Array.isArray(outputs)) return;
    // The list comes whole each time, and the area tells what is unchanged by its identity.
    this.shown = outputs.map((output, index) =>
      JSON.stringify(output) === JSON.stringify(this.shown[index]) ? this.shown[index] : output,
    );
    this.holdHeight();
    this.area.update(this.shown);
    this.removeParts((place) => !place.isConnected);
  }

  override remove(): unknown {
    this.removeParts(() => true);
    return super.remove();
  }

  /** A new figure has no height until it is decoded, which would make the page jump at each move of a slider. */
  private holdHeight(): void {
    if (!this.el.querySelector("img")) return;
    this.el.animate({ minHeight: Array(2).fill(`${this.el.offsetHeight}px`) }, 200);
  }

  private drawPart(bundle: Record<string, unknown>): HTMLElement | undefined {
    const [id, chart] = [widgetIn(bundle), chartIn(bundle)];
    const manager = this.model.widget_manager as unknown as Drawer;
    const place = h("div");
    if (id !== undefined) this.parts.set(place, manager.draw(id, place));
    else if (chart) this.parts.set(place, manager.charts.draw(chart, place));
    else return undefined;
    return place;
  }

  private removeParts(isDone: (place: HTMLElement) => boolean): void {
    for (const [place, part] of this.parts) {
      if (!isDone(place)) continue;
      this.parts.delete(place);
      void part.then((drawn) => drawn.remove());
    }
  }
}
