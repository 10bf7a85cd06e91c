import { Braces, ChartLine, Droplets, type IconNode, OctagonX, Ruler } from "lucide";
import type { Language } from "sandtab";
import { createCell, createNotebook, type Notebook } from "sandtab/notebook";
import beamCheck from "../../../examples/sessions/beam_check.py?raw";
import pipeLoss from "../../../examples/sessions/pipe-loss.js?raw";
import { navigate } from "../navigation/route.js";
import { notebooks, storeNotebook, WELCOME_ID } from "../notebook/library.js";
import { DEFAULT_WORKSPACE } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import dataAnalysis from "./data-analysis.md?raw";
import javascript from "./javascript.md?raw";
import runawayLoop from "./runaway-loop.md?raw";
import welcome from "./welcome.md?raw";

export interface Example {
  name: string;
  summary: string;
  icon: IconNode;
  /** Makes the person's own copy the first time, and shows that copy afterwards. */
  open(): Promise<void>;
}

export const calculations: Example[] = [
  {
    name: "Beam check",
    summary: "Forms and a report, in Python",
    icon: Ruler,
    open: () => openCalculation("beam_check.py", beamCheck),
  },
  {
    name: "Pipe losses",
    summary: "The same, in JavaScript",
    icon: Droplets,
    open: () => openCalculation("pipe-loss.js", pipeLoss),
  },
];

export const examples: Example[] = [
  notebookExample("Data analysis", "pandas and matplotlib", ChartLine, dataAnalysis),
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
  async function open() {
    if (!notebooks.value.some((it) => it.id === id)) await storeNotebook(notebookFrom(text, language), { id, name });
    navigate({ view: "notebook", id });
  }
  return { name, summary, icon, open };
}

async function openCalculation(path: string, source: string): Promise<void> {
  const files = sandbox.files(DEFAULT_WORKSPACE);
  if (!(await files.list()).some((it) => it.path === path)) await files.write(path, source);
  navigate({ view: "file", workspace: DEFAULT_WORKSPACE, path });
}

/** Each fenced block is a code cell, and what lies between them is Markdown. */
function notebookFrom(markdown: string, language: Language): Notebook {
  const parts = markdown.split(/^```\w*$/m).map((part) => part.trim());
  const cells = parts.flatMap((part, index) => (part ? createCell(index % 2 ? "code" : "markdown", part) : []));
  return { ...createNotebook(language), cells };
}
