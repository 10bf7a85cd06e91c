export interface RenderOptions extends MarkdownOptions {
  /** Turns `File "<cell N>", line L` and `<cell N>:L:C` in errors and on stderr into buttons that call this. */
  onTracebackLine?(cell: number, line: number): void;
  /** Whether outputs that bring their own script, such as Bokeh's, may run it. Charts bring none. Default "ask". */
  scripts?: "never" | "ask" | "always";
}

export interface MarkdownOptions {
  /** Supplies an image whose source is a relative path or `attachment:name`. Percent-escapes in `src` are decoded. */
  resolveImage?(src: string): Promise<Blob | undefined> | Blob | undefined;
  /** Called when a relative link is followed. Without it such links are plain text. */
  onLink?(href: string): void;
}

export interface ViewOptions extends RenderOptions {
  /** The result will be saved as markup, where no button works: leave nothing folded away. */
  whole?: boolean;
  /** Collects a promise for each image, chart or player that is still to come. */
  pendingImages?: Promise<void>[];
}
