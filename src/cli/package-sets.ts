// The sets that `sandtab vendor --set` copies. Pyodide's lock fixes the versions of its own builds. The rest are pinned to
// the releases that tests/e2e-science/package-sets.test.ts runs.

const SETS: Record<string, string> = {
  "code-interpreter": `
    numpy pandas scipy scikit-learn sympy matplotlib pillow lxml jinja2 tzdata pytest setuptools
    seaborn==0.13.2 plotly==7.3.0 nbformat==5.11.1 tabulate==0.10.0
    openpyxl==3.1.5 xlsxwriter==3.3.7 python-docx==1.2.0 python-pptx==1.0.2
    reportlab==5.0.1 fpdf2==2.9.1 pdfplumber==0.11.10 pypdfium2==5.16.1
    hatchling==1.33.0 editables==0.6 flit-core==3.12.0 poetry-core==2.5.0`,
};

export function requirementsOfSet(name: string): string[] {
  if (Object.hasOwn(SETS, name)) return (SETS[name] as string).trim().split(/\s+/);
  throw new Error(`There is no set ${JSON.stringify(name)}. There is: ${Object.keys(SETS).join(", ")}.`);
}
