// A filter on numbers, as people type it.

export const RANGE_HINT = "such as 3, >2, <=5 or 2..5";

// Each form, with its numbers as "n": the test, and how to say it.
const RANGE_FORMS = [
  [/^=?n$/, (value, n) => value === n, n => n],
  [/^>n$/, (value, n) => value > n, n => `more than ${n}`],
  [/^<n$/, (value, n) => value < n, n => `less than ${n}`],
  [/^((>=|≥)n|n(\.\.|\+))$/, (value, n) => value >= n, n => `${n} or more`],
  [/^(<=|≤|\.\.)n$/, (value, n) => value <= n, n => `${n} or less`],
  [/^n(\.\.|-|–)n$/, (value, least, most) => value >= least && value <= most, (least, most) => `${least} to ${most}`],
];
const RANGE_NUMBER = /\d+(,\d{3})*(\.\d+)?/g;

// What is no range, such as a lone ">" while it is typed, filters nothing and says so.
export function parseRange(typed) {
  const numbers = typed.match(RANGE_NUMBER) ?? [];
  const shape = typed.replace(RANGE_NUMBER, "n").replace(/\s/g, "");
  const [, test, describe] = (!typed.includes("n") && RANGE_FORMS.find(([form]) => form.test(shape))) || [];
  if (!test) return { includes: () => true, words: `“${typed}” is ignored; type a range ${RANGE_HINT}` };
  const bounds = numbers.map(text => Number(text.replaceAll(",", "")));
  return { includes: value => value != null && test(value, ...bounds), words: describe(...numbers) };
}
