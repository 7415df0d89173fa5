import jsep from "jsep";

/** Teaches jsep the operators and tokens of numpy. Its own grammar is JavaScript's. */

/** From the loosest to the tightest, as in Python. */
const PRECEDENCE = [
  [":"],
  ["or", "||"],
  ["and", "&&"],
  ["not"],
  ["<", "<=", ">", ">=", "==", "!=", "in", "not in"],
  ["|"],
  ["&"],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "//", "%"],
  ["**"],
];
const RIGHT_TO_LEFT = ["not", "**"];

export const COMPARISONS = PRECEDENCE[4];

/**
 * Stands where an operand is left out: in a slice such as `[:2]`, and before `not`, which jsep can rank below the
 * comparisons only as an operator with two sides.
 */
export const NOTHING = "Nothing";

const NAME = /`([^`]+)`|([\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+)*)/uy;

function operand(scope: jsep.HookScope): jsep.Expression {
  return scope.gobbleToken() || scope.throwError("A value is missing");
}

/** A sign binds more loosely than a power on its right: `-x**2` is `-(x**2)`. */
function power(scope: jsep.HookScope): jsep.Expression {
  const left = operand(scope);
  scope.gobbleSpaces();
  if (!scope.expr.startsWith("**", scope.index)) return left;
  scope.index += 2;
  return { type: "BinaryExpression", operator: "**", left, right: power(scope) };
}

function group(scope: jsep.HookScope): jsep.Expression {
  scope.index++;
  const inner = scope.gobbleExpression() || scope.throwError("A value is missing");
  if (scope.char !== ")") scope.throwError('Expected ")"');
  scope.index++;
  return scope.gobbleTokenProperty({ type: "Group", inner });
}

/** Where each parse last found nothing. jsep would ask at the same place for ever if no operator followed. */
const lastNothing = new WeakMap<jsep.HookScope, number>();

function nothing(scope: jsep.HookScope): jsep.Expression {
  if (lastNothing.get(scope) === scope.index) scope.throwError("A value is missing");
  lastNothing.set(scope, scope.index);
  return { type: NOTHING };
}

function token(scope: jsep.HookScope): jsep.Expression | undefined {
  const { char } = scope;
  if (char === ":" || (char === "]" && scope.expr.slice(0, scope.index).trimEnd().endsWith(":"))) {
    return nothing(scope);
  }
  if (char === "(") return group(scope);
  if (char === "-" || char === "+") {
    scope.index++;
    return { type: "UnaryExpression", operator: char, argument: power(scope) };
  }
  NAME.lastIndex = scope.index;
  const [whole, quoted, plain] = NAME.exec(scope.expr) ?? [];
  if (whole === undefined) return undefined;
  if (plain === "not") return nothing(scope);
  scope.index += whole.length;
  return scope.gobbleTokenProperty({ type: "Identifier", name: quoted ?? plain });
}

jsep.removeAllBinaryOps();
for (const [rank, operators] of PRECEDENCE.entries()) {
  for (const operator of operators) jsep.addBinaryOp(operator, rank + 1, RIGHT_TO_LEFT.includes(operator));
}
jsep.hooks.add("gobble-token", function (this: jsep.HookScope, found: { node?: jsep.Expression }): void {
  found.node = token(this);
});

export const parseTokens = (text: string): jsep.Expression => jsep(text);
