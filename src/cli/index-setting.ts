import { execFileSync, execSync } from "node:child_process";

const PIPS = [["pip"], ["pip3"], ["python3", "-m", "pip"], ["python", "-m", "pip"], ["py", "-m", "pip"]] as const;

/** The two kinds of place that packages come from. */
const SOURCES = {
  pip: { name: "index", variable: "SANDTAB_PYPI", kind: "a simple index", absent: "package index", find: indexOfPip },
  npm: {
    name: "registry",
    variable: "SANDTAB_NPM",
    kind: "an npm registry",
    absent: "npm registry",
    find: registryOfNpm,
  },
};

/**
 * The index for a site's build or for `sandtab vendor`. `setting` is an address, or "off". Without one it is the index
 * that `tool` uses on this machine. Gives undefined for none, and throws for an address with credentials in it.
 */
export function chooseIndex(
  setting: string | undefined,
  warn: (line: string) => void,
  tool: keyof typeof SOURCES = "pip",
): string | undefined {
  if (setting !== undefined && /^(off|)$/.test(setting.trim())) return undefined;
  const { name, variable, kind, absent, find } = SOURCES[tool];
  const address = setting?.trim() ?? find();
  const how = `Set ${variable} to the address of ${kind}, or to "off".`;
  if (!address || (setting === undefined && !/^https?:\/\//i.test(address))) {
    warn(`There is no ${absent}, as ${address ? `${tool}'s is not on the web` : `${tool} was not found`}. ${how}`);
    return undefined;
  }
  // The address is not repeated, as a build's output is often public.
  const whose = setting === undefined ? `${tool}'s ${name}` : `The ${name}`;
  const url = URL.canParse(address, "http://site/") ? new URL(address, "http://site/") : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${whose} is not an http or https address. ${how}`);
  if (url.username || url.password || url.search) {
    throw new Error(
      `${whose} has credentials or a query in its address, which Sandtab neither sends nor publishes. ${how}`,
    );
  }
  return address.replace(/\/?$/, "/");
}

/** npm passes its settings to the scripts that it runs, and otherwise has to be asked. */
function registryOfNpm(): string | undefined {
  try {
    const ask = () => execSync("npm config get registry", { encoding: "utf8", stdio: "pipe" });
    return process.env.npm_config_registry ?? ask().trim();
  } catch {
    return undefined;
  }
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
