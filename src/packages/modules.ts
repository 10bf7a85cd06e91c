// Which project an import may fetch from an index. A name that is guessed from the module is how a typo becomes someone
// else's code, so only these are: much-used projects with wheels that run here, which Pyodide's lock lacks.

import { normalizeName } from "../protocol/package-name.js";
import type { LockEntry } from "./lock.js";

/** The module is the project's name, but for case and for `_` in the place of `-`. */
const SAME_NAME = `
  aiofiles anytree anywidget appdirs arrow astroid autograd autopep8 babel backoff bidict black boltons boto3 botocore
  bqplot branca cattrs cerberus chardet cmocean colorama colorcet colorlog colour comm cssutils dacite dask
  dataclasses_json dateparser defusedxml deepdiff dill einops emoji et_xmlfile faker fastjsonschema filelock flake8
  flask folium freezegun ftfy funcy fuzzywuzzy geojson geopy graphviz holidays holoviews html2text humanize hvplot
  hypothesis icalendar icecream inflect inflection intervaltree ipycanvas ipyleaflet ipywidgets isodate isort itables
  itsdangerous jmespath json5 jsonlines jsonpath_ng jsonpickle lark lmfit loguru mako mapclassify markdown markdownify
  marshmallow matplotlib_venn mdurl mido missingno mizani mlxtend mock mplfinance music21 mypy_extensions natsort
  nbformat numpy_financial openpyxl pathspec pdfplumber phonenumbers pingouin pint plotly plotnine prettytable psygnal pulp
  pyasn1 pycodestyle pycountry pydash pydot pyfiglet pyflakes pypdf pypdfium2 pyxlsb qrcode rdflib reportlab rsa schedule
  schemdraw seaborn semver simpy sqlglot sqlparse squarify structlog tablib tabulate tenacity textblob textstat
  tifffile tinydb toml tomlkit trimesh typeguard typer tzlocal unidecode validators voluptuous webcolors werkzeug
  xlsxwriter xlwt xmltodict yapf
`;

const OTHER_NAME: Record<string, string> = {
  adjustText: "adjusttext",
  cattr: "cattrs",
  docx: "python-docx",
  dotenv: "python-dotenv",
  fpdf: "fpdf2",
  imblearn: "imbalanced-learn",
  jwt: "pyjwt",
  latexify: "latexify-py",
  markdown_it: "markdown-it-py",
  pdfminer: "pdfminer-six",
  pptx: "python-pptx",
  PyPDF2: "pypdf2",
  slugify: "python-slugify",
};

const projects = new Map([
  ...SAME_NAME.trim()
    .split(/\s+/)
    .map((module) => [module, normalizeName(module)] as const),
  ...Object.entries(OTHER_NAME),
]);

export function projectOf(module: string): string | undefined {
  return projects.get(module);
}

/** Whether a package of Pyodide's is compiled or is Pyodide's own, so that an index's project of that name is not it. */
export function isOnlyInPyodide({ name, file_name }: LockEntry): boolean {
  return !file_name.endsWith("-none-any.whl") || /^(pyodide|pydoc)|-tests$/.test(name);
}
