import type { Context } from "../protocol/api.js";
import type { Output } from "../protocol/outputs.js";
import type { WidgetState } from "../protocol/widgets.js";

export interface RenderOptions extends MarkdownOptions {
  /** Makes widgets live. Without it they show their saved state. */
  context?: Context;
  /** Called a moment after a live widget has changed, with the state that `withWidgetState` stores in its output. */
  onWidgetState?(modelId: string, state: WidgetState): void;
  /** Turns `File "<cell N>", line L` and `<cell N>:L:C` in errors and on stderr into buttons that call this. */
  onTracebackLine?(cell: number, line: number): void;
  /** The same for a line of a workspace file, as in `File "/workspace/a.py", line L` and `at a.js:L:C`. */
  onTracebackFile?(path: string, line: number): void;
  /** Gives an element of the page's own, such as a button, to stand under a display or result. */
  footerOf?(output: Output): HTMLElement | undefined;
  /** Whether outputs that bring their own script, such as Bokeh's, may run it. Charts bring none. Default "ask". */
  scripts?: "never" | "ask" | "always";
}

export interface MarkdownOptions {
  /** Supplies an image whose source is a relative path or `attachment:name`. Percent-escapes in `src` are decoded. */
  resolveImage?(src: string): Promise<Blob | undefined> | Blob | undefined;
  /** Called when a relative link is followed. Without it such links are plain text. */
  onLink?(href: string): void;
}

export interface HtmlFileOptions extends Pick<RenderOptions, "scripts"> {
  /** Of the frame, in pixels, in which the page scrolls. 600. */
  height?: number;
  /** Called with the workspace's path when a link to another of its files is followed. */
  onLink?(path: string): void;
}

export interface ViewOptions extends RenderOptions {
  /** The text is a person's, such as a Markdown cell, and not the output of code. Its links open without asking. */
  isProse?: boolean;
  /** The result will be saved as markup, where no button works: leave nothing folded away. */
  whole?: boolean;
  /** Set inside a sealed frame, which can open no other: it draws the bundles that would each have had one. */
  inFrame?(bundle: Record<string, unknown>): HTMLElement | undefined;
  /** Collects a promise for each image, chart or player that is still to come. */
  pendingImages?: Promise<void>[];
}
