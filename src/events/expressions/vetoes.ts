// A missing value fails a cut, and so does its opposite. `not Jet_pt[1] > 30` would thus drop the events with one jet,
// which a veto means to keep. Such a cut is refused once an event shows that it matters.
import { callFormula, constantFormula, type Formula, partsIn } from "./formula.ts";
import { BUILTINS } from "./functions.ts";

const nameOf = (formula: Formula): string => (formula.kind === "call" ? BUILTINS[formula.builtin].name : "");

/** Whether a formula takes one item of a list, which a short list may lack. */
const takesItem = (formula: Formula): boolean =>
  partsIn([formula]).some(
    (part) =>
      part.kind === "call" &&
      !part.type.list &&
      part.args[0].type.list &&
      ["list item", "take", "min", "max"].includes(nameOf(part)),
  );

/** The cut, with a check on each of its vetoes that the events lacking the object are not dropped by it alone. */
export function withCheckedVetoes(cut: Formula, text: string): Formula {
  const done = new Map<Formula, Formula>();
  const lenient = (part: Formula): Formula => {
    if (part.kind !== "call" || done.has(part)) return done.get(part) ?? part;
    const name = nameOf(part);
    let changed: Formula = part;
    if (name === "and" || name === "or") changed = callFormula(name, part.args.map(lenient), text);
    else if ((name === "not" || name === "~") && takesItem(part)) {
      changed = callFormula("fill_missing", [part, constantFormula(true)], text);
    }
    done.set(part, changed);
    return changed;
  };
  const asMeant = lenient(cut);
  return asMeant.key === cut.key ? cut : callFormula("checked veto", [cut, asMeant], text);
}
