import type { Plugin } from "rolldown";

export function pythonWorkerPlugins(): Plugin[] {
  return [];
}
