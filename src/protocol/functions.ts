// The page's functions, as the page gives them and as guests and models are told of them.

/** A function that a model can read about. */
export interface DescribedFunction {
  description?: string;
  /** JSON Schema. An argument that does not fit is an error in the guest, and `run` is not called. */
  inputSchema?: object;
  /** JSON Schema. It is shown as the result's type, and not checked. */
  outputSchema?: object;
  // biome-ignore lint/suspicious/noExplicitAny: the argument is whatever JSON the guest sent, and each function declares its own
  run(args: any, call: FunctionCall): unknown;
}

export interface FunctionCall {
  /** Aborts when the run that made the call is interrupted, times out or fails. */
  signal: AbortSignal;
  contextId: string;
}

/** How a function appears in the `tools` object of guest code. */
export interface FunctionInfo {
  /** What `call` takes. */
  name: string;
  /** Its name in `tools`, which is an identifier in both languages. */
  alias: string;
  /** Its description, then those of its parameters. */
  doc: string;
  /** The keys of its argument. Absent unless its schema lists them. */
  parameters?: ParameterInfo[];
  /** Whether a key that `parameters` lacks may be passed. */
  open: boolean;
  pythonResult: string;
  /** What follows its name, such as `(q: str) -> list[str]`. */
  signatures: { python: string; javascript: string };
}

export interface ParameterInfo {
  key: string;
  /** Its name as a keyword argument in Python. */
  alias: string;
  required: boolean;
  /** The JSON Schema types that it takes. Empty if the schema does not say. */
  types: string[];
  pythonType: string;
}
