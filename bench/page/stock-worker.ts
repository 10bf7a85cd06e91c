// What Sandtab is measured against: Pyodide as it comes, or plain eval, in a module worker.

import type { PyodideAPI } from "pyodide";

export interface StockRequest {
  language: "python" | "javascript";
  code: string;
  packages?: string[];
}

self.onunhandledrejection = ({ reason }) => reportError(reason);

let pyodide: PyodideAPI | undefined;

self.onmessage = async ({ data: { language, code, packages } }: MessageEvent<StockRequest>) => {
  // biome-ignore lint/security/noGlobalEval: plain eval is the baseline
  if (language === "javascript") return postMessage({ result: String(globalThis.eval(code)) });
  if (!pyodide) {
    const url = new URL("/stock/pyodide.mjs", location.href).href;
    const { loadPyodide }: typeof import("pyodide") = await import(url);
    const lockFileURL = new URL("/packages/pyodide-lock.json", location.href).href;
    pyodide = await loadPyodide({
      ...(packages && { lockFileURL, packages }),
      stdout: (line) => postMessage({ line }),
    });
  }
  postMessage({ result: String(await pyodide.runPythonAsync(code)) });
};
