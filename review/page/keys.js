// Names a key as the page shows it, on any keyboard layout.

// A Latin letter goes by what it types, since layouts move those around. A letter of another script goes by
// its place, where such keyboards print a Latin one too. So does a digit, which AZERTY types only with Shift.
export function nameOf({ key, code }) {
  if (key === "/") return key;
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (/^\d$/.test(key)) return key;
  if (code.startsWith("Digit")) return code.at(-1);
  const otherScript = key === "Process" || /^[^\p{ASCII}\p{Script=Latin}]+$/u.test(key);
  return otherScript && code.startsWith("Key") ? code.at(-1).toLowerCase() : key;
}

export const decisionOfKey = new Map(Object.entries({ k: "keep", a: "suggested", d: "drop", s: "skip", c: "" }));

// Returns the key of each of the first classes. Where the classes are digits, each is its own key.
export const digitsFor = (names) => (names.every((name) => /^\d$/.test(name)) ? names : [..."1234567890"]);
