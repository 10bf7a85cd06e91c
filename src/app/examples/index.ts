import { Braces, ChartLine, Droplets, type IconNode, OctagonX, Ruler, SlidersHorizontal } from "lucide";
import type { Language } from "sandtab";
import { createCell, createNotebook, type Notebook } from "sandtab/notebook";
import beamCheck from "../../../examples/sessions/beam_check.py?raw";
import pipeLoss from "../../../examples/sessions/pipe-loss.js?raw";
import { storeNotebook, WELCOME_ID } from "../notebook/library.js";
import chartsAndWidgets from "./charts-and-widgets.md?raw";
import { type Copy, fileCopy, notebookCopy } from "./copies.js";
import dataAnalysis from "./data-analysis.md?raw";
import javascript from "./javascript.md?raw";
import runawayLoop from "./runaway-loop.md?raw";
import welcome from "./welcome.md?raw";

export interface Example {
  name: string;
  summary: string;
  icon: IconNode;
  copy: Copy;
}

export const calculations: Example[] = [
  {
    name: "Beam check",
    summary: "Forms and a report, in Python",
    icon: Ruler,
    copy: fileCopy("beam_check.py", beamCheck),
  },
  {
    name: "Pipe losses",
    summary: "The same, in JavaScript",
    icon: Droplets,
    copy: fileCopy("pipe-loss.js", pipeLoss),
  },
];

export const examples: Example[] = [
  notebookExample("Data analysis", "pandas and matplotlib", ChartLine, dataAnalysis),
  notebookExample("Charts and widgets", "Plotly, Altair and sliders", SlidersHorizontal, chartsAndWidgets),
  notebookExample("JavaScript", "await, tables and SVG", Braces, javascript, "javascript"),
  notebookExample("A runaway loop", "Stop it, keep your variables", OctagonX, runawayLoop),
  ...calculations,
];

export async function openWelcome(): Promise<void> {
  await storeNotebook(notebookFrom(welcome, "python"), { id: WELCOME_ID, name: "Welcome" });
}

function notebookExample(
  name: string,
  summary: string,
  icon: IconNode,
  text: string,
  language: Language = "python",
): Example {
  const id = `example-${name.toLowerCase().replaceAll(" ", "-")}`;
  return { name, summary, icon, copy: notebookCopy(id, name, () => notebookFrom(text, language)) };
}

/** Each fenced block is a code cell, and what lies between them is Markdown. */
function notebookFrom(markdown: string, language: Language): Notebook {
  const parts = markdown.split(/^```\w*$/m).map((part) => part.trim());
  const cells = parts.flatMap((part, index) => (part ? createCell(index % 2 ? "code" : "markdown", part) : []));
  return { ...createNotebook(language), cells };
}
