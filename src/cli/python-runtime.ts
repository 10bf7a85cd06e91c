// The command takes these from the library's build, as python-runtime.js, so that its images belong to that very build.

import { languages } from "../languages.js";

export { default as maker } from "virtual:worker/image-maker";
export const { python } = languages;
