// Each export is a section of `npm run bench`: a function that takes a `Bench` and prints tables.

export { csv, products } from "./data-work.js";
export { everyday } from "./everyday.js";
export { files, manyFiles } from "./files.js";
export { javascript, loops } from "./javascript.js";
export { learned } from "./learned.js";
export { profileStarts as profile } from "./profile.js";
export { memory, scale, size } from "./size.js";
export { arrays, roundTrip, runs, slider, steady, stops, threads } from "./steady.js";
export { turtle } from "./turtle.js";
export { pandas, playground, playgroundProfile, start } from "./visits.js";
