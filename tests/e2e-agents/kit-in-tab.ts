import { clientTools } from "sandtab/agents";

/** What an agent's loop needs of the page's global `kit`, for a loop that runs here. */
export async function kitInTab(page, loop) {
  const inTab = (method, ...args) => page.evaluate(([method, args]) => kit[method](...args), [method, args]);
  const definitions = !loop.startsWith("ai-sdk") && (await inTab("definitions", loop));
  const tools = Object.entries(clientTools(await page.evaluate(() => kit.tools))).map(([name, tool]) => {
    const execute = (input, { toolCallId }) =>
      page.evaluate(([name, ...call]) => kit.aiSdk()[name].execute(...call), [name, input, { toolCallId }]);
    return [name, { ...tool, execute }];
  });
  return {
    definitions: () => definitions,
    answer: (...args) => inTab("answer", ...args),
    aiSdk: () => Object.fromEntries(tools),
  };
}
