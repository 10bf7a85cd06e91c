// The cells that were last cut or copied, in any notebook and any tab.

import type { Cell } from "sandtab/notebook";

interface Clip {
  cells: Cell[];
  at: number;
}

let clip: Clip = { cells: [], at: 0 };

const otherTabs = new BroadcastChannel("sandtab-playground clipboard");
otherTabs.onmessage = ({ data }: MessageEvent<Clip>) => {
  if (data.at > clip.at) clip = data;
  else if (data.at < clip.at) otherTabs.postMessage(clip);
};
// A tab that has something newer answers with it.
otherTabs.postMessage(clip);

export function putOnClipboard(cells: Cell[]): void {
  clip = { cells, at: Math.max(Date.now(), clip.at + 1) };
  otherTabs.postMessage(clip);
}

export function cellsOnClipboard(): readonly Cell[] {
  return clip.cells;
}
