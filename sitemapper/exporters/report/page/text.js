// Numbers, dates and URLs as people read and type them.

const numberFormat = new Intl.NumberFormat("en-US");

export const number = value => numberFormat.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const listed = words => new Intl.ListFormat("en-GB").format(words);
export const capitalized = text => text.charAt(0).toUpperCase() + text.slice(1);
export const day = time => new Date(time).toLocaleDateString("en-GB", { dateStyle: "long" });
export const moment = time => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const duration = seconds =>
  seconds < 120 ? `${seconds.toFixed(1)} s` : `${number(Math.round(seconds / 60))} min`;
export const alphabetically = new Intl.Collator("en", { numeric: true }).compare;

// Escapes stay where they are no UTF-8, or hide a character that is invisible or turns the text around.
export function decoded(url) {
  return url.replace(/(%[\da-f]{2})+/gi, escapes => {
    try {
      return decodeURI(escapes).replace(/\p{C}/gu, encodeURIComponent);
    } catch {
      return escapes;
    }
  });
}

// What Unicode does not take apart into a plain letter and its accent.
const TYPED_AS = {
  "‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "‐": "-", "–": "-", "—": "-", "−": "-", "\u05be": "-",
  ı: "i", ß: "ss", ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", ς: "σ",
}; // prettier-ignore

// Accents, the vowel marks of Hebrew and Arabic, tatweel, and what is invisible. Marks of later scripts are letters.
const UNTYPED = /(?=\p{Mn})[\u0300-\u06ff]|[\u0640\u00ad\u200b\u200e\u200f]/gu;

// Without case, accents and typographic punctuation.
export function folded(text) {
  if (!/[^ -~]/.test(text)) return text.toLowerCase();
  const bare = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(UNTYPED, "");
  return bare.replace(/[^ -~]/g, letter => TYPED_AS[letter] ?? letter);
}
