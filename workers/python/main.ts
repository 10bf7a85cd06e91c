import { serve } from "../shared/serve.js";
import { CHILD_NAME } from "../system/child-worker.js";
import { servePacking } from "./carrying.js";
import { PythonEngine } from "./engine.js";
import { serveChild } from "./processes/child-process.js";

if (self.name === CHILD_NAME) void serveChild();
else {
  serve((services) => new PythonEngine(services));
  servePacking();
}
