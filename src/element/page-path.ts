/** What tells one page's work from another's. */
export function pagePath(): string {
  return location.pathname.replace(/\/index\.html$/, "/");
}
