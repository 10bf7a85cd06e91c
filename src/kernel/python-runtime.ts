// An entry of the library's build. `sandtab vendor` loads it, so that its images belong to that very build.

import maker from "virtual:worker/image-maker";
import { languages } from "../languages.js";
import type { PythonRuntime } from "../protocol/image-job.js";

export const runtime: PythonRuntime = { ...languages.python, maker };
