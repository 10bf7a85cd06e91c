import { computerTools } from "./computer/table.js";
import { contextTools } from "./context-tools.js";
import { fileTools } from "./file-tools.js";
import { sessionTools } from "./session-tools.js";
import type { Tool } from "./tool.js";

/** The one table of tools. They use only the public interface, so they serve a remote sandbox too. */
export const tools = new Map<string, Tool>(
  Object.entries({ ...contextTools, ...fileTools, ...computerTools, ...sessionTools }),
);
