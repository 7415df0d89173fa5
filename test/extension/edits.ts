/** The notebook after these edits. */
export function edited(source, edits) {
  const cells = [...source.cells];
  for (const { span, text } of edits.toSorted((a, b) => b.span.start - a.span.start)) {
    cells[span.cell] = cells[span.cell].slice(0, span.start) + text + cells[span.cell].slice(span.end);
  }
  return { ...source, cells };
}
