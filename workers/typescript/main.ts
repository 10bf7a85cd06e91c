import type { TypeScriptPart } from "../javascript/modules/parts.js";
import { stripTypes } from "./strip-types.js";

export default { stripTypes } satisfies TypeScriptPart;
