/** Runs a script in this frame, whose policy allows blob: URLs and no inline code. It resolves once the script has started. */
export async function runScript(source: Blob | string, type = ""): Promise<void> {
  const src = URL.createObjectURL(new Blob([source], { type: "text/javascript;charset=utf-8" }));
  await new Promise((settled) => {
    document.head.append(
      Object.assign(document.createElement("script"), { src, type, onload: settled, onerror: settled }),
    );
  });
  URL.revokeObjectURL(src);
}
