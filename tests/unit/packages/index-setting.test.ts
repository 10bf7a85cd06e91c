import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { chooseIndex } from "../../../src/cli/index-setting.js";

/** Makes the PATH hold nothing but a pip with this index, if one is given. */
function withPip(address) {
  const folder = mkdtempSync(join(tmpdir(), "sandtab-pip-"));
  const help = `  -i, --index-url <url>  Base URL of the Python Package Index (default ${address}). This should point`;
  if (address) writeFileSync(join(folder, "pip3"), `#!/bin/sh\necho '${help}'`, { mode: 0o755 });
  vi.stubEnv("PATH", folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
}

test("the setting wins over pip's index, and may turn the index off", () => {
  withPip("http://127.0.0.1:1/mirror/simple");
  const chosen = [undefined, "/pypi/simple", "off", ""].map((setting) => chooseIndex(setting, expect.unreachable));
  expect(chosen).toEqual(["http://127.0.0.1:1/mirror/simple/", "/pypi/simple/", undefined, undefined]);
});

test("an address with credentials is refused, and not repeated", () => {
  withPip("http://ada:****@127.0.0.1:1/simple");
  for (const setting of [undefined, "http://ada@127.0.0.1:1/", "http://127.0.0.1:1/?token=ada"]) {
    expect(() => chooseIndex(setting, expect.unreachable)).toThrow(/^(?!.*ada).*has credentials/);
  }
});

test("with no pip there is no index, and one line says how to set one", () => {
  withPip(undefined);
  const warn = vi.fn();
  expect(chooseIndex(undefined, warn)).toBeUndefined();
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/^.*pip was not found.*SANDTAB_PYPI.*$/)]]);
});
