const JAVASCRIPT_GENERATOR =
  /^[ \t\ufeff]*(export\s+)?((async\s+)?function\s*\*\s*main\b|const\s+main\s*=\s*(async\s+)?function\s*\*)/m;

/**
 * What a file has by the name `main`, judged from its text. A generator makes the file a calculation. Any other can be
 * run as one too, as it may be a generator that was imported or wrapped.
 */
export function kindOfMain(source: string, language: string): "generator" | "other" | undefined {
  if (language !== "python") {
    if (JAVASCRIPT_GENERATOR.test(source)) return "generator";
    return /^export\s+((async\s+)?function\s+|const\s+|{[^}]*\b)main\b/m.test(source) ? "other" : undefined;
  }
  const code = source
    .replace(/^\ufeff|\r/g, "")
    .replace(/#[^\n]*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^\\\n"])*"|'(?:\\.|[^\\\n'])*'/g, (it) =>
      it.startsWith("#") ? "" : "0",
    );
  const definition = code.match(/^(async +)?def +main\b.*(\n([ \t)\]}].*|$))*/gm)?.at(-1);
  if (!definition) return /^(main *=|from .* import .*\bmain\b)/m.test(code) ? "other" : undefined;
  // A function that is defined inside it yields for itself.
  const own = definition.replace(/^([ \t]+)(async +)?def .*(\n(\1[ \t)].*|[ \t]*$))*/gm, "");
  return /\byield\b/.test(own) ? "generator" : "other";
}
