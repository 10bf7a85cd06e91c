// Build the library (npm run build:lib), serve the repository's root on localhost, and open /examples/agent/.
import { createSandbox } from "../../dist/lib/index.js";
import { OutputArea } from "../../dist/lib/render.js";
import { complete } from "./model.js";

const MAX_TURNS = 10;
const SALES = 'region,revenue\nNorth,950\nSouth,"1,200"\nNorth,400\nWest,780\nSouth,310\n';

const [question, ask, steps, answer] = ["question", "ask", "steps", "answer"].map((id) => document.getElementById(id));

/** The agent loop: give the model the tools, make each call that it asks for, and go on until it answers. */
async function runAgent(sandbox, prompt) {
  const messages = [{ role: "user", content: prompt }];
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const reply = await complete({ messages, tools: sandbox.tools });
    messages.push(reply);
    if (!reply.call) return reply.content;
    const area = showCall(reply.call);
    // callTool never throws. A failure is a result, which the model reads and can act on.
    const result = await sandbox.callTool(reply.call.name, reply.call.args, { onOutput: (it) => area.push(it) });
    if (reply.call.name !== "run_code" || result.error) {
      area.push({ output_type: "display_data", data: { "application/json": result }, metadata: {} });
    }
    messages.push({ role: "tool", content: JSON.stringify(result) });
  }
  return `No answer after ${MAX_TURNS} turns.`;
}

/** Adds a step to the page, and gives the place for its output. */
function showCall({ name, args }) {
  const add = (parent, tag, text = "") =>
    Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });
  const step = add(steps, "li");
  add(step, "strong", name);
  add(step, "pre", args.code ?? JSON.stringify(args));
  return new OutputArea(add(step, "div"));
}

const sandbox = await createSandbox({
  persist: false,
  packagesUrl: document.querySelector("meta[name=packages-url]")?.content,
});
await sandbox.files().write("sales.csv", SALES);

ask.disabled = false;
ask.onclick = async () => {
  ask.disabled = true;
  steps.replaceChildren();
  answer.textContent = "";
  answer.textContent = await runAgent(sandbox, question.textContent).catch(String);
  ask.disabled = false;
};
