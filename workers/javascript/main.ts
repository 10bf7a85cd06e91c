import { serve } from "../shared/serve.js";
import { CHILD_NAME } from "../system/child-worker.js";
import { serveChild } from "./child.js";
import { createEngine } from "./engine.js";

if (self.name === CHILD_NAME) void serveChild();
else serve(createEngine);
