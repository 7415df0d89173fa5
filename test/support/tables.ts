import { openEventFile } from "../../src/events/formats/registry.ts";

/** A column as a plain array: numbers, bigints, strings or null, or an array of those for each row. */
export function plain(column) {
  if (column.kind === "numbers") return Array.from(column.values);
  if (column.kind === "integers")
    return Array.from(column.values, (value, row) => (column.missing?.[row] ? null : value));
  if (column.kind === "text") return Array.from(column.codes, (code) => column.labels[code] ?? null);
  const items = plain(column.items);
  return Array.from(column.offsets.subarray(1), (end, row) => items.slice(column.offsets[row], end));
}

/** Reads a whole file as plain arrays by column name. By default it reads every column that can be read. */
export async function readTable(path, { names, ...options } = {}) {
  const file = await openEventFile(path, options);
  try {
    const wanted = names ?? file.columns.filter((column) => !column.unsupported).map((column) => column.name);
    const pieces = wanted.map(() => []);
    for (let part = 0; part < file.parts; part++) {
      for await (const batch of file.read(part, wanted)) {
        for (const [index, name] of wanted.entries()) pieces[index].push(plain(batch.columns.get(name)));
      }
    }
    return Object.fromEntries(wanted.map((name, index) => [name, pieces[index].flat()]));
  } finally {
    file.close();
  }
}
