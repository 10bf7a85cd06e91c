const MB = 2 ** 20;

/** Every stated limit. docs/reference/api.md lists them for users. */
export const limits = {
  codeChars: 10_000_000,
  nameChars: 200,
  /** In each list of a result's `names`. */
  trackedNames: 1000,
  descriptionChars: 10_000,
  pathChars: 1024,
  fileBytes: 512 * MB,
  /** The files and folders in a folder on disk. */
  folderEntries: 200_000,
  /** All earlier versions together. What guest code deleted has as much again in the bin. */
  historyBytes: 256 * MB,
  binDays: 30,
  /** A wheel from an index, a URL or the workspace, and all its files together. */
  wheelBytes: 128 * MB,
  unpackedWheelBytes: 1024 * MB,
  /** The files of one npm package. Its tarball has the limit of a wheel. */
  unpackedNpmBytes: 256 * MB,
  /** What a context imports, and as many again that it gets with `npm install`. */
  npmPackages: 1000,
  /** A project's page in an index, or a wheel's metadata. */
  indexPageBytes: 32 * MB,
  /** The default of `memoryLimitMb`. */
  defaultMemoryMb: 2048,
  /** What a checkpoint of a heap adds to its shared image. */
  heapCheckpointBytes: 2048 * MB,
  /** Any other checkpoint, which is written whole each time. */
  checkpointBytes: 256 * MB,
  /** What one sandbox keeps to make imports faster. */
  learnedImageBytes: 400 * MB,
  bytecodeBytes: 100 * MB,
  /** For each context. */
  undoPoints: 5,
  /** What a context's undo points add to its checkpoint. */
  undoBytes: 1024 * MB,
  /** The default of `maxOutputChars`, and the least that a run streams to `onOutput`. */
  outputChars: 1_000_000,
  /** The most text that a run keeps, whatever `maxOutputChars` says. */
  outputCharsCeiling: 100_000_000,
  /** The rich outputs of one run together, as JSON text. */
  displayChars: 64 * MB,
  /** Entries of one run's `outputs`. */
  outputCount: 10_000,
  /** An error's message or traceback. */
  errorChars: 50_000,
  /** One argument or result of `sandtab.call`, or a session's result, as JSON text. */
  jsonChars: 32 * MB,
  /** One message of `send`, in either direction: its JSON text and its buffers together. */
  messageBytes: 32 * MB,
  /** What one side may send at once. For the page, this is what may be waiting for one context. */
  messageBurst: { count: 20_000, bytes: 128 * MB },
  /** What a guest may go on sending each second, once it has used up the burst. */
  messageRate: { count: 1000, bytes: 64 * MB },
  /** The workers of one context's processes: one for each Python child, and one for each shell command. */
  processes: 16,
  /** The processes of one shell command, which share a worker. */
  shellProcesses: 1000,
  /** The folder, exported variables and jobs that last from one `exec` to the next, as JSON text. */
  shellSessionChars: 1_000_000,
  /** The running commands that `recovery` names. */
  namedCommands: 5,
  /** What one of the shell's programs may keep in memory of its input, as `sort` must. */
  heldBytes: 128 * MB,
  /** For each context. */
  loggedAborts: 100,
} as const;
