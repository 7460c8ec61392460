// Short phrases about results.

const QUOTE_CHARACTERS = 70;

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Rounding never claims certainty, nor the lack of any chance. */
export const percent = (score) =>
  score < 0.005 ? "<1%" : `${Math.min(99, Math.round(100 * score))}%`;

/** The marks around the words keep right-to-left text from turning the sentence round. */
export function quoted(text) {
  const points = Array.from(text.replace(/\s+/g, " "));
  const half = QUOTE_CHARACTERS / 2;
  if (points.length > QUOTE_CHARACTERS) points.splice(half, points.length - 2 * half, " … ");
  return `“\u2068${points.join("")}\u2069”`;
}

export const place = ({ file, page, line, heading }) =>
  [file, page && `page ${page}`, line && `line ${line}`, heading].filter(Boolean).join(" · ");
