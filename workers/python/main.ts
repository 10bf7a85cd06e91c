import { serve } from "../shared/serve.js";
import { PythonEngine } from "./engine.js";

serve((services) => new PythonEngine(services));
