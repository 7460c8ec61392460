// Draws a text with marks. The element holds every character, so offsets in it are the text's.

import { fill, make } from "./dom.js";

const BLANK_LINE = /\n[^\S\n]*\n\s*/g;

export const textBox = () => make("div.text", { dir: "auto" });

/** `marks` maps a class to its span, or to nothing. Spans may overlap. */
export function draw(box, text, marks) {
  const spans = Object.entries(marks).filter(([, span]) => span);
  const cuts = [...new Set([0, text.length, ...spans.flatMap(([, span]) => span)])];
  cuts.sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, at) => {
    const names = spans.filter(([, [a, b]]) => a <= cuts[at] && end <= b).map(([name]) => name);
    const piece = paragraphs(text.slice(cuts[at], end));
    return names.length ? make(["mark", ...names].join("."), {}, piece) : piece;
  });
  return fill(box, pieces);
}

function paragraphs(text) {
  const gaps = text.match(BLANK_LINE) ?? [];
  return text
    .split(BLANK_LINE)
    .map((part, at) => [part, gaps[at] && make("span.gap", {}, gaps[at])]);
}

/** The offset in the text of a point in the page, which is clamped to the box. */
export function offsetAt(box, node, offset) {
  const range = document.createRange();
  range.selectNodeContents(box);
  const side = range.comparePoint(node, offset);
  if (side < 0) return 0;
  if (side === 0) range.setEnd(node, offset);
  return range.toString().length;
}

export function rangeOf(box, [start, end]) {
  const range = document.createRange();
  const nodes = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  for (let passed = 0, node; passed < end && (node = nodes.nextNode()); passed += node.length) {
    if (passed <= start && start < passed + node.length) range.setStart(node, start - passed);
    if (end <= passed + node.length) range.setEnd(node, end - passed);
  }
  return range;
}

/** Brings a span to the middle of `scroller`, unless it can be seen. The page stays still. */
export function reveal(box, span, scroller = box) {
  const [inner, outer] = [rangeOf(box, span), scroller].map((x) => x.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    scroller.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }
}
