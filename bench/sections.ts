// Each export is a section of `npm run bench`: a function that takes a `Bench` and prints tables.

export { csv, products } from "./data-work.js";
export { everyday } from "./everyday.js";
export { files } from "./files.js";
export { javascript } from "./javascript.js";
export { learned } from "./learned.js";
export { profileStarts as profile } from "./profile.js";
export { scale, size } from "./size.js";
export { arrays, slider, steady, threads } from "./steady.js";
export { turtle } from "./turtle.js";
export { pandas, playground, start } from "./visits.js";
