import { fitsDouble } from "../../build-columns.ts";

export type DecimalMark = "." | ",";

/** As pandas, R, spreadsheets and people write a missing value. */
const MISSING = /^(|[+-]?nan|na|n\/a|n\.a\.|#n\/a|<na>|null|none|missing|-{1,3}|[–—?.])$/i;
const TRUTH = /^(?:(true)|false)$/i;
const INFINITE = /^([+-]?)(?:inf|infinity|∞)$/i;
/** Digits may be grouped in threes by the other mark, a space or an apostrophe. Fortran writes D for E. */
const NUMBER = {
  ".": /^([+-]?)(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d*))?(?:[ed]([+-]?\d+))?$/i,
  ",": /^([+-]?)(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d*))?(?:[ed]([+-]?\d+))?$/i,
};
const SPREADSHEET_ERROR = /^#(N\/A|NAME\?|[A-Z/0]+!)/;
const PLAIN_NUMBER = /^-?\d{1,30}(\.\d{0,30})?(e[+-]?\d{1,3})?$/;
const LONGEST_NUMBER = 400;

export const isMissing = (field: string): boolean => MISSING.test(field);
/** Such as #DIV/0!, which must not pass for a comment at the start of a row. */
export const startsWithError = (text: string): boolean => SPREADSHEET_ERROR.test(text);
export const isTruth = (field: string): boolean => TRUTH.test(field);

/** The field's value with this decimal mark, if it is then a number. An integer past 2⁵³ is a bigint. */
export function numberWith(mark: DecimalMark, field: string): number | bigint | undefined {
  if (field.length > LONGEST_NUMBER) return undefined;
  const text = field.replaceAll("−", "-");
  const [, sign, grouped, fraction, exponent] = NUMBER[mark].exec(text) ?? [];
  if (grouped || fraction) {
    const whole = sign + grouped.replace(/\D/g, "");
    const isLong = fraction === undefined && exponent === undefined && whole.length > 15 && !fitsDouble(BigInt(whole));
    return isLong ? BigInt(whole) : Number(`${whole}.${fraction ?? ""}e${exponent ?? 0}`);
  }
  const [truth, infinite] = [TRUTH.exec(text), INFINITE.exec(text)];
  if (truth) return truth[1] ? 1 : 0;
  return infinite ? Number(`${infinite[1]}Infinity`) : undefined;
}

export const isNumeral = (field: string): boolean =>
  PLAIN_NUMBER.test(field) || (numberWith(".", field) ?? numberWith(",", field)) !== undefined;

/** The mark that some fields are numbers with, and none only with the other. "1,234" tells nothing, and "0,234" does. */
export function markShownBy(fields: string[]): DecimalMark | undefined {
  const shows = (mark: DecimalMark, other: DecimalMark): boolean =>
    fields.some(
      (field) =>
        field.includes(mark) && numberWith(mark, field) !== undefined && numberWith(other, field) === undefined,
    );
  const [point, comma] = [shows(".", ","), shows(",", ".")];
  return point === comma ? undefined : point ? "." : ",";
}
