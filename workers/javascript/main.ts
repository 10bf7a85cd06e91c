import { serve } from "../shared/serve.js";
import { createEngine } from "./engine.js";

serve(createEngine);
