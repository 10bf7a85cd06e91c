import { type HostFiles, isFolderAt } from "../../system/files.js";
import type { Installer } from "../installer.js";

/**
 * Fetches DejaVu for a command that looks for fonts, as guest/_sandtab/fonts.py does for Python's code. A failure is
 * left to the command.
 */
export async function fetchFontsFor(command: string, files: HostFiles, installer: Installer): Promise<void> {
  if (!command.includes("/usr/share/fonts") || isFolderAt(files, "/usr/share/fonts/truetype/dejavu")) return;
  await installer.installModules(["sandtab_font_dejavu"]).catch(() => {});
}
