/** The language by which a text is coloured and commented. A Python cell that begins with `%%sql` is SQL. */
export function shownLanguage(language: string, text: string): string {
  return language === "python" && /^\s*%%sql\b/.test(text) ? "sql" : language;
}
