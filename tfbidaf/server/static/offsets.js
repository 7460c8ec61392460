// The server counts code points, and JavaScript counts UTF-16 units.
// Within the page, a span is [start, end) in units.

/** Returns a function from an offset of the server's to one of ours. */
export function unitsIn(text) {
  const pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (m, n) => m.index - n);
  return (point) => point + pairs.findLastIndex((at) => at < point) + 1;
}

export const fromServer = (text, start, end) => [start, end].map(unitsIn(text));

export function toServer(text, span) {
  const [start, end] = span.map((unit) => Array.from(text.slice(0, unit)).length);
  return { start, end };
}

export const sameSpan = (one, other) => String(one) === String(other);
