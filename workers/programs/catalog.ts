// The programs that exist. Asking for any other fails without a download.

const words = (text: string) => text.trim().split(/\s+/);

/** Each family is a folder whose main.ts exports `programs`. It is downloaded when one of them is first run. */
export const FAMILIES = {
  /** This one is workers/shell. It has the shell's built-ins that are programs too. */
  shell: words("bash sh echo printf test [ true false pwd kill"),
  filters:
    words(`cat column comm cut expand fold head join nl paste rev seq shuf sort split tac tail tee tr unexpand uniq
    wc yes`),
  files: words(`basename chmod cp dirname du file find ln ls mkdir mktemp mv readlink realpath rm rmdir stat touch tree
    truncate`),
  processes: words(
    "clear env hostname id nohup nproc pgrep pkill printenv ps sleep time timeout uname which whoami xargs",
  ),
  encodings: words("base64 cksum iconv md5sum od sha1sum sha224sum sha256sum sha384sum sha512sum strings xxd"),
  numbers: words("bc expr numfmt"),
  date: words("date"),
  compare: words("cmp diff patch"),
  archives: words("gunzip gzip tar unzip zcat zip"),
  network: words("curl wget"),
  small: words("dd envsubst factor hexdump install nice shasum stdbuf sync unlink zgrep"),
  grep: words("egrep fgrep grep rg"),
  sed: words("sed"),
  awk: words("awk gawk"),
  jq: words("jq"),
  sqlite: words("sqlite3"),
  npm: words("npm npx"),
  git: words("git"),
  pdf: words("pdfinfo pdftoppm pdftotext"),
};

export type Family = keyof typeof FAMILIES;

export const PYTHON_NAMES = words("python python3 python3.14");

export const NODE_NAMES = words("node nodejs");

/** Each is short for `python -m` and its module. */
export const PYTHON_MODULES: Record<string, string> = { pip: "pip", pip3: "pip", pytest: "pytest" };

/** What to use in place of a program that people expect. */
const ADVICE: [names: string, advice: string][] = [
  ["apt apt-get brew conda mamba uv yum apk", "use pip install for Python packages"],
  ["virtualenv", "use python -m venv"],
  ["poetry pdm hatch pipenv tox", "use pip install -e . and pytest"],
  ["yarn pnpm", "use npm"],
  ["deno bun tsx ts-node", "use node, which runs .ts files too"],
  ["perl ruby php", "use python, awk or sed"],
  ["less more bat", "use cat, head or tail"],
  ["vi vim nano emacs ed", "use sed -i, patch, or cat with a here-document"],
  ["apply_patch applypatch", "use your tool for editing files, or patch"],
  ["pdftocairo mutool gs", "use pdftoppm or pdftotext"],
  ["pdfunite pdfseparate pdfimages pdffonts pdftk qpdf", "use Python's pypdfium2 or pdfplumber"],
  ["fc-list fc-match", "Python has the DejaVu fonts, in /usr/share/fonts/truetype/dejavu"],
  ["make", "run the commands in the Makefile yourself"],
  ["libreoffice soffice pandoc pdflatex wkhtmltopdf", "make a PDF with Python's reportlab or fpdf2"],
  ["convert magick", "use Python's Pillow"],
  ["ag ack", "use rg or grep -r"],
  ["fd locate", "use find"],
  ["top htop", "use ps"],
  ["killall", "use pkill"],
  ["fmt", "use fold -s"],
  ["dos2unix", "use sed -i 's/\\r$//'"],
  ["rsync scp", "use cp -r"],
  ["bzip2 bunzip2 xz unxz zstd", "use gzip, or Python's bz2, lzma and compression.zstd modules"],
  ["sudo su", "leave it out, as nothing here needs it"],
];

const familyByName = new Map(
  Object.entries(FAMILIES).flatMap(([family, names]) => names.map((name) => [name, family as Family])),
);

export function familyOf(name: string): Family | undefined {
  return familyByName.get(name);
}

export function isPythonProgram(name: string): boolean {
  return PYTHON_NAMES.includes(name) || Object.hasOwn(PYTHON_MODULES, name);
}

export function notFoundMessage(name: string): string {
  const [, advice] = ADVICE.find(([names]) => words(names).includes(name)) ?? [];
  return advice ? `command not found (${advice})` : "command not found";
}
