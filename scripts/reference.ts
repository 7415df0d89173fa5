import { CARD_KINDS } from "../src/cards/kinds.ts";
import { type Field, formsOf, rootField } from "../src/notebook/schema.ts";

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  integer: "whole number",
  boolean: "true or false",
  object: "mapping",
};

const isField = (field: Field | boolean | undefined): field is Field => typeof field === "object";
const code = (value: unknown): string => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

function typesOf(field: Field): string[] {
  const types = formsOf(field).flatMap((form): string[] => {
    if (form.role === "reference") return [`name of a ${form.kinds?.join(" or ") || "card"}`];
    if (form.role) return [form.role];
    if (form.enum || form.const !== undefined) return (form.enum ?? [form.const]).map(code);
    if (form.type === "array") return ["list"];
    return [form.type ?? []].flat().map((type) => TYPE_NAMES[type] ?? type);
  });
  return [...new Set(types)];
}

/** A row for each key at or below a field. In a path, NAME is a name of the user's. */
function rowsOf(field: Field, prefix: string): string[] {
  return formsOf(field).flatMap(({ properties = {}, required = [], items, additionalProperties }) => [
    ...Object.entries(properties).flatMap(([key, child]) => {
      const given = child.default !== undefined && !["[]", "{}"].includes(JSON.stringify(child.default));
      const cells = [
        code(prefix + key),
        typesOf(child).join(", "),
        given ? code(child.default) : required.includes(key) ? "required" : "",
        child.description ?? "",
      ];
      return [
        `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`,
        ...rowsOf(child, `${prefix}${key}.`),
      ];
    }),
    ...(isField(items) ? rowsOf(items, prefix) : []),
    ...(isField(additionalProperties) ? rowsOf(additionalProperties, `${prefix}NAME.`) : []),
  ]);
}

/** The text of docs/reference/cards.md. */
export function cardReference(): string {
  const sections = CARD_KINDS.map((kind) => {
    const table = [
      "| Key | Value | Default | Meaning |",
      "| --- | --- | --- | --- |",
      ...new Set(rowsOf(rootField(kind), "")),
    ];
    return [`## ${kind.kind}`, kind.summary, `\`\`\`yaml\n${kind.example.trim()}\n\`\`\``, table.join("\n")].join(
      "\n\n",
    );
  });
  const head = [
    "# Card reference",
    "<!-- Generated from the schemas by: npx vitest run test/docs/reference --update -->",
    "Every key of every card. [Notebooks](notebooks.md) has the `parameters` card, and how cards refer to each other.",
    CARD_KINDS.map(({ kind }) => `[${kind}](#${kind})`).join(" · "),
  ];
  return `${[...head, ...sections].join("\n\n")}\n`;
}
