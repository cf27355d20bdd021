// Searching for a student, in report.html and in `grade review` alike.

// Unicode takes no accent off these.
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

/** The same for Søren and soren, and for O’Neil, O'Neil and oneil. */
export function fold(text) {
  const bare = text.replace(/['‘’ʼ`´]/g, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return bare.toLowerCase().replace(/[^ -~]/g, (letter) => LETTERS[letter] ?? letter);
}

/** The words of a text, folded. "Haddad, José" has those of "jose haddad". */
export function wordsOf(text) {
  return fold(text).split(/[\s,]+/).filter(Boolean);
}
