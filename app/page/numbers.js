/* Numbers as the window spells them. */

/** @type {Record<string, string[]>} */
const UNIT_NAMES = { ns: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB"] };

/** Making one takes far longer than using it. By their digits after the point. */
const FORMATS = [0, 1].map((digits) => new Intl.NumberFormat(undefined, {
  minimumFractionDigits: digits,
  maximumFractionDigits: digits,
  roundingMode: "halfEven",
}));

/** What is something never reads as nothing. @param {number} value */
export function spellNumber(value, digits = 0) {
  const least = 10 ** -digits;
  return value > 0 && value <= least / 2 ? `<${FORMATS[digits].format(least)}` : FORMATS[digits].format(value);
}

/** @param {number} weight @param {number} whole */
export const spellShare = (weight, whole) => `${spellNumber(whole ? (100 * weight) / whole : 0, 1)}%`;

/** A column has one unit, which its largest value picks.
 * @param {number} weight @param {string} unit */
export function spellWeight(weight, unit, largest = weight) {
  if (unit === "millionths") return (weight / 1e6).toLocaleString(undefined, { maximumFractionDigits: 6 });
  const names = UNIT_NAMES[unit];
  if (!names) return spellNumber(weight);
  let step = 0;
  while (step + 1 < names.length && largest >= 10 * 1000 ** (step + 1)) step++;
  const digits = step > 0 && largest < 100 * 1000 ** step ? 1 : 0;
  return `${spellNumber(weight / 1000 ** step, digits)} ${names[step]}`;
}
