import { serve } from "../shared/serve.js";
import { PythonEngine } from "./engine.js";
import { serveChild } from "./processes/child-process.js";
import { CHILD_NAME } from "./processes/child-worker.js";

if (self.name === CHILD_NAME) void serveChild();
else serve((services) => new PythonEngine(services));
