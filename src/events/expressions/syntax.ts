import type jsep from "jsep";
import { InputError, messageOf } from "../../runtime/errors.ts";
import { LIMITS } from "../../runtime/limits.ts";
import { fitsDouble } from "../build-columns.ts";
import { COMPARISONS, NOTHING, parseTokens } from "./tokens.ts";

/** An expression as written. Operators, indexing and lists are calls, by the names in functions.ts. */
export type Syntax =
  | { kind: "literal"; value: number | bigint | string }
  | { kind: "name"; name: string }
  | { kind: "field"; of: Syntax; name: string }
  | { kind: "call"; name: string; args: Syntax[] };

type Tree = jsep.CoreExpression | { type: "Group"; inner: jsep.Expression } | { type: typeof NOTHING };

const SYNONYMS = new Map([
  ["&&", "and"],
  ["||", "or"],
  ["!", "not"],
]);
const LIBRARY_PREFIX = /^(np|numpy|ak|math)\./;

/** What people write from habit, and the way to write it here. */
const HINTS: [RegExp, string][] = [
  [/\^/, "Write a power as x**2."],
  [/axis\s*=/, "Leave out the axis: functions of a list act within each event."],
  [/(?<![=!<>])=(?!=)/, "Compare with ==."],
  [/\?|\bif\b/, "Choose between two values with where(condition, a, b)."],
  [/::[a-z]/i, "Write functions in lower case and without a prefix, as in abs(x)."],
  [/[−–≤≥≠×“”‘’]/, "Type operators and quotes in ASCII: - <= >= != * \" '."],
];
const GENERAL_HINT = "Check its brackets and operators, and put `backticks` around a name with spaces or signs.";

const call = (name: string, ...args: Syntax[]): Syntax => ({ kind: "call", name, args });
const literal = (value: number | bigint | string): Syntax => ({ kind: "literal", value });
const isOperator = (tree: jsep.Expression, operators: string[]): tree is jsep.BinaryExpression =>
  tree.type === "BinaryExpression" && operators.includes(tree.operator as string);

export const tooDeep = (): InputError =>
  new InputError(
    `The expression is nested past the limit of ${LIMITS.expressionDepth} levels. Group a long sum with brackets.`,
  );

function literalOf({ value, raw }: jsep.Literal): Syntax {
  return literal(/^\d+$/.test(raw) && !fitsDouble(BigInt(raw)) ? BigInt(raw) : (value as number | string));
}

function membership(item: Syntax, choices: Syntax, [test, join]: string[]): Syntax {
  if (choices.kind !== "call" || choices.name !== "concat") throw new Error('"in" needs a list, as in x in [1, 2]');
  const anyOf = (some: Syntax[]): Syntax => {
    const half = some.length >> 1;
    return half === 0 ? call(test, item, some[0]) : call(join, anyOf(some.slice(0, half)), anyOf(some.slice(half)));
  };
  return anyOf(choices.args);
}

/** `1 < x < 2` means `1 < x and x < 2`. */
function comparison(tree: jsep.Expression, depth: number): { test?: Syntax; last: Syntax } {
  if (isOperator(tree, ["&", "|"])) {
    const remedy = "Join conditions with and / or, or add brackets, as in (flags & 4) != 0.";
    throw new InputError(`"${tree.operator}" beside a comparison is ambiguous. ${remedy}`);
  }
  if (!isOperator(tree, COMPARISONS)) return { last: convert(tree, depth) };
  const { operator } = tree;
  const before = comparison(tree.left, depth + 1);
  const { last } = comparison(tree.right, depth + 1);
  const test = operator.endsWith("in")
    ? membership(before.last, last, operator === "in" ? ["==", "or"] : ["!=", "and"])
    : call(operator, before.last, last);
  return { test: before.test ? call("and", before.test, test) : test, last };
}

function slice(list: Syntax, tree: jsep.BinaryExpression, depth: number): Syntax {
  const bound = (side: jsep.Expression, otherwise: number): Syntax =>
    side.type === NOTHING ? literal(otherwise) : convert(side, depth);
  const { left, right } = tree;
  if (!isOperator(left, [":"])) return call("slice", list, bound(left, 0), bound(right, Number.POSITIVE_INFINITY));
  const backwards = right.operator === "-" && (right.argument as jsep.Expression).value === 1;
  if (backwards && left.left.type === NOTHING && left.right.type === NOTHING) return call("reverse", list);
  throw new Error("The only slice with a step is [::-1]");
}

function member({ object, property, computed }: jsep.MemberExpression, depth: number): Syntax {
  const whole = convert(object, depth);
  if (!computed) {
    const name = property.name as string;
    return whole.kind === "name" ? { kind: "name", name: `${whole.name}.${name}` } : { kind: "field", of: whole, name };
  }
  return isOperator(property, [":"]) ? slice(whole, property, depth) : call("[]", whole, convert(property, depth));
}

function binary(tree: jsep.BinaryExpression, depth: number): Syntax {
  const { operator, left, right } = tree;
  if (COMPARISONS.includes(operator)) return comparison(tree, depth).test as Syntax;
  if (operator === "not" && left.type === NOTHING) return call("not", convert(right, depth));
  if (operator === "not" || operator === ":") throw new Error(`Unexpected "${operator}"`);
  return call(SYNONYMS.get(operator) ?? operator, convert(left, depth), convert(right, depth));
}

function convert(expression: jsep.Expression | null, above: number): Syntax {
  const depth = above + 1;
  if (depth > LIMITS.expressionDepth) throw tooDeep();
  const tree = (expression ?? { type: NOTHING }) as Tree;
  const each = (trees: (jsep.Expression | null)[]): Syntax[] => trees.map((one) => convert(one, depth));
  switch (tree.type) {
    case "Literal":
      return literalOf(tree);
    case "Identifier":
      return { kind: "name", name: tree.name };
    case "Group":
      return convert(tree.inner, depth);
    case "UnaryExpression":
      if (tree.operator === "+") return convert(tree.argument, depth);
      return call(SYNONYMS.get(tree.operator) ?? tree.operator, convert(tree.argument, depth));
    case "BinaryExpression":
      return binary(tree, depth);
    case "MemberExpression":
      return member(tree, depth);
    case "ArrayExpression":
      if (tree.elements.length === 0) throw new Error("A list is empty");
      return { kind: "call", name: "concat", args: each(tree.elements) };
    case "CallExpression":
      if (tree.callee.type !== "Identifier" || /\s/.test(String(tree.callee.name)))
        throw new Error('An operator is missing before "("');
      return { kind: "call", name: String(tree.callee.name).replace(LIBRARY_PREFIX, ""), args: each(tree.arguments) };
    default:
      throw new Error(
        tree.type === "Compound" && tree.body.length > 0 ? "An operator is missing" : "A value is missing",
      );
  }
}

const LONGEST_QUOTED = 80;

/** An expression for a message. */
export const quoted = (text: string): string =>
  `"${text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}…` : text}"`;

export function parseExpression(text: string): Syntax {
  try {
    return convert(parseTokens(text), 0);
  } catch (error) {
    if (error instanceof InputError) throw error;
    // jsep recurses without a limit, so the deepest nesting shows as a full stack.
    if (error instanceof RangeError) throw tooDeep();
    const hint = HINTS.find(([habit]) => habit.test(text))?.[1] ?? GENERAL_HINT;
    throw new InputError(`Cannot read the expression ${quoted(text)}. ${messageOf(error)}. ${hint}`);
  }
}
