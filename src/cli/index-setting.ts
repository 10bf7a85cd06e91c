import { execFileSync } from "node:child_process";

const PIPS = [["pip"], ["pip3"], ["python3", "-m", "pip"], ["python", "-m", "pip"], ["py", "-m", "pip"]] as const;

/**
 * The index for a site's build or for `sandtab vendor`. `setting` is an address, or "off". Without one it is the index
 * that this machine's pip uses. Gives undefined for none, and throws for an address with credentials in it.
 */
export function chooseIndex(setting: string | undefined, warn: (line: string) => void): string | undefined {
  if (setting !== undefined && /^(off|)$/.test(setting.trim())) return undefined;
  const address = setting?.trim() ?? indexOfPip();
  const how = 'Set SANDTAB_PYPI to the address of a simple index, or to "off".';
  if (!address || (setting === undefined && !/^https?:\/\//i.test(address))) {
    warn(`There is no package index, as ${address ? "pip's is not on the web" : "pip was not found"}. ${how}`);
    return undefined;
  }
  // The address is not repeated, as a build's output is often public.
  const whose = setting === undefined ? "pip's index" : "The index";
  const url = URL.canParse(address, "http://site/") ? new URL(address, "http://site/") : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${whose} is not an http or https address. ${how}`);
  if (url.username || url.password || url.search) {
    throw new Error(
      `${whose} has credentials or a query in its address, which Sandtab neither sends nor publishes. ${how}`,
    );
  }
  return address.replace(/\/?$/, "/");
}

/** pip's help shows the default that is in force, whether from its environment, its files or itself. */
function indexOfPip(): string | undefined {
  for (const [program, ...args] of PIPS) {
    try {
      const env = { ...process.env, COLUMNS: "2000" };
      const help = execFileSync(program, [...args, "install", "--help"], { encoding: "utf8", env, stdio: "pipe" });
      const address = help.match(/--index-url <url>[^(]*\(default:? (\S+)\)/)?.[1];
      if (address) return address;
    } catch {
      // There may be a pip by the next name.
    }
  }
  return undefined;
}
