import { expect, test } from "vitest";
import { button, launchVisitor, openPanel, sees, upload } from "./support.js";

const { visit } = await launchVisitor();

async function openScript(files) {
  const page = await visit();
  const panel = await openPanel(page, "Files");
  await upload(page, button(panel, "Upload"), files);
  await panel.getByRole("button", { name: new RegExp(`^${Object.keys(files)[0]}`) }).click();
  await page.locator(".monaco-editor").waitFor();
  const terminal = page.getByRole("region", { name: "Console" });
  const screen = () => expect.poll(() => terminal.getByRole("log").textContent());
  return { page, terminal, screen, status: () => expect.poll(() => terminal.getByRole("status").textContent()) };
}

test("a guessing game asks, clears the screen, can be stopped, and leads to the line that failed", async () => {
  const { page, terminal, screen, status } = await openScript({
    "guess.py": `import os, rules
print("Welcome")
while (guess := rules.read()) != 7:
    print("No")
os.system("clear")
print("Yes", __name__, rules.count)
while True: pass`,
    "rules.py": 'count = 0\ndef read():\n    global count\n    count += 1\n    return int(input("Guess: "))',
  });
  await button(page, "Run").dblclick();
  await terminal.getByLabel("Guess:").waitFor();
  await page.keyboard.type("3\n");
  await screen().toBe("Welcome\nGuess: 3\nNo\n");
  await page.keyboard.type("7\n");
  await screen().toBe("Yes __main__ 2\n");
  await page.keyboard.press("Control+c");
  await status().toBe("Stopped");
  await page.keyboard.type("guess * 6\n");
  await screen().toMatch(/>>> guess \* 6\n42$/);

  await page.keyboard.press("Control+Enter");
  await terminal.getByLabel("Guess:").waitFor();
  await page.keyboard.type("seven\n");
  await status().toBe("Failed");
  await button(terminal, 'File "/workspace/rules.py", line 5').click();
  await page.locator(".monaco-editor.focused").waitFor();
  await page.keyboard.type(" if count > 1 else 7");
  await page.goBack();
  await sees(page, "Welcome");
  await page.getByRole("heading", { name: "guess.py", level: 1 }).waitFor();
  await button(page, "Run").click();
  await screen().toBe("Yes __main__ 1\n");
  await button(terminal, "Stop").click();
  await status().toBe("Stopped");
  await button(terminal, "Close the console").click();
  await terminal.waitFor({ state: "detached" });
});

test.for(["const", "export const"])("a JavaScript file with %s runs as a script too", async (declaration) => {
  const { page, terminal, screen, status } = await openScript({
    [`hello${declaration.length}.js`]: `${declaration} name = prompt("Name?");\nsetTimeout(() => console.log("Hello", name), 50);`,
  });
  await button(page, "Run").click();
  await status().toBe("Waiting for your answer");
  await terminal.getByLabel("Name?").fill("Ada");
  await page.keyboard.press("Enter");
  await status().toBe("Finished");
  await screen().toBe("Name? Ada\nHello Ada\n");
});
