// Each export of these files is a function that the benchmark can call in the page, with `Profile.run`.

export * from "./arrays.js";
export * from "./charts.js";
export * from "./data-work.js";
export * from "./everyday.js";
export * from "./files.js";
export * from "./install.js";
export * from "./learned.js";
export * from "./node.js";
export * from "./processes.js";
export * from "./round-trip.js";
export * from "./scale.js";
export * from "./shell.js";
export * from "./speed.js";
export * from "./state.js";
export * from "./tables.js";
export * from "./turtle.js";
export * from "./widgets.js";
