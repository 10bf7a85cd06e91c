/**
 * A PDF in Helvetica. A page has `texts`, each `[x, y, size, text]`, and may have a `size`, more `entries` for its
 * dictionary, and a `drawing` in PDF's operators. `catalog` adds entries to the document's.
 */
export function pdfOf(pages, catalog = "") {
  const fonts = `/F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>
    /F2 << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<< /Type /Font
      /Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>`;
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}] >>`,
    "<< /Title (Q1 r\\351sum\\351) /CreationDate (D:20260301100000+01'00') >>",
    ...pages.flatMap(({ texts = [], size = [612, 792], entries = "", drawing = "" }, index) => {
      const escaped = (text) => text.replace(/[()\\]/g, "\\$&").replaceAll("€", "\x80");
      const written = texts.map(([x, y, size, text]) => `BT /F1 ${size} Tf ${x} ${y} Td (${escaped(text)}) Tj ET`);
      const content = [drawing, ...written].join("\n");
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${size.join(" ")}] /Contents ${5 + 2 * index} 0 R ${entries}
          /Resources << /Font << ${fonts} >> >> >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Uint8Array.from(file + table + trailer, (it) => it.charCodeAt(0));
}
