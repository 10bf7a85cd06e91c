import fc from "fast-check";

export const version4 = {
  cells: [
    {
      attachments: { "a.png": { "image/png": "AAAA" } },
      cell_type: "markdown",
      id: "intro",
      metadata: { slideshow: { slide_type: "slide" } },
      source: ["# Größe\n", "![](attachment:a.png)"],
    },
    {
      cell_type: "code",
      execution_count: 2,
      id: "work",
      metadata: { tags: ["keep"] },
      outputs: [
        { name: "stdout", output_type: "stream", text: ["1\n", "2\n"] },
        {
          data: { "application/vnd.custom+json": ["a", "b"], "text/plain": ["x\n", "y"] },
          execution_count: 2,
          metadata: {},
          output_type: "execute_result",
        },
        { ename: "E", evalue: "v", output_type: "error", traceback: ["one", "two"] },
      ],
      source: ["a = 1\n", "a"],
    },
    { cell_type: "raw", id: "tex", metadata: { format: "text/latex" }, source: [] },
  ],
  metadata: { custom: { a: null }, kernelspec: { display_name: "Python 3", language: "python", name: "python3" } },
  nbformat: 4,
  nbformat_minor: 5,
};

export const version3 = {
  metadata: { name: "", signature: "sha256:0" },
  nbformat: 3,
  nbformat_minor: 0,
  worksheets: [
    { metadata: {}, cells: [{ cell_type: "heading", level: 2, metadata: {}, source: ["Two\n", "lines"] }] },
    {
      metadata: {},
      cells: [
        {
          cell_type: "code",
          collapsed: false,
          input: ["a = 1", "a"],
          language: "python",
          metadata: {},
          prompt_number: 4,
          outputs: [
            { output_type: "stream", stream: "stderr", text: ["careful\n"] },
            { output_type: "pyout", prompt_number: 4, metadata: {}, text: ["1"], json: ['{"a": 1}'] },
            { output_type: "display_data", metadata: { png: { width: 5 } }, png: "AAAA\n" },
            { output_type: "pyerr", ename: "E", evalue: "v", traceback: ["t"] },
          ],
        },
      ],
    },
  ],
};

/** The path of every value in a JSON value. */
function pathsOf(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[key], ...pathsOf(child).map((path) => [key, ...path])]);
}

/** Keys and values that mean something to nbformat, which random ones would never hit. */
const keys =
  `id name tags jupyter collapsed scrolled execution format title authors orig_nbformat language_info kernelspec
  attachments outputs execution_count transient metadata data level language text/html __proto__ constructor`.split(
    /\s+/,
  );
const words = [
  "code",
  "markdown",
  "raw",
  "heading",
  "stream",
  "pyout",
  "error",
  "display_data",
  "work",
  "cell-1",
  "a,b",
];
const value = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, -1, 1.5, "", "a\n", ["a", "a"], { name: "x" }, ...words),
);

/** The text of one of the notebooks above after a few values were replaced, removed or added. */
export const damagedNotebook = fc
  .tuple(
    fc.constantFrom(version3, version4),
    fc.array(fc.tuple(fc.nat(), fc.option(fc.constantFrom(...keys), { freq: 2 }), value), {
      minLength: 1,
      maxLength: 6,
    }),
  )
  .map(([original, edits]) => {
    const notebook = structuredClone(original);
    for (const [choice, newKey, replacement] of edits) {
      const paths = pathsOf(notebook);
      const path = paths[choice % paths.length];
      const parent = path.slice(0, -1).reduce((it, key) => it[key], notebook);
      const key = Array.isArray(parent) ? path.at(-1) : (newKey ?? path.at(-1));
      const property = { value: structuredClone(replacement), enumerable: true, configurable: true, writable: true };
      Object.defineProperty(parent, key, property);
    }
    return JSON.stringify(notebook);
  });
