/** The source of a module that exports each of these values, which must be JSON. */
export function exportConstants(values: object): string {
  return Object.entries(values)
    .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
    .join("\n");
}
