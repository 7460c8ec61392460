// Shows the document around a result, where the right answer can be selected too.

import { call } from "./api.js";
import { button, byId, fill, problem, waiting } from "./dom.js";
import * as labels from "./labels.js";
import { fromServer } from "./offsets.js";
import { Picker } from "./picker.js";
import { draw, rangeOf, reveal, textBox } from "./text.js";
import { place } from "./wording.js";
import { Words } from "./words.js";

const FIRST_RADIUS = 4000; // Characters on each side of the passage.
const WIDENING = 4;
const LABEL_MARGIN = 300; // Characters that a label keeps on each side of its answer.

const [dialog, body, foot] = ["viewer", "viewer-body", "viewer-foot"].map(byId);
let request = new AbortController();

byId("viewer-close").addEventListener("click", () => dialog.close());

export function openDocument(item, result) {
  byId("viewer-title").textContent = place(result);
  dialog.showModal();
  load(item, result, FIRST_RADIUS);
}

/** `top` is how far below the view's top edge the passage was, so that it can stay there. */
async function load(item, result, radius, top) {
  request.abort();
  const { signal } = (request = new AbortController());
  fill(body, waiting("Opening the document…")).focus();
  fill(foot);
  try {
    const wanted = { file: result.file, passage: result.passage, radius };
    const found = await call("POST", "document", wanted, signal);
    show(item, result, found, top, (next) => load(item, result, radius * WIDENING, next));
  } catch (error) {
    const retry = error.status !== 422 && (() => load(item, result, radius));
    if (!signal.aborted) fill(body, problem(error.message, retry));
  }
}

function show(item, result, { text, start, end, more_before, more_after }, top, widen) {
  const passage = fromServer(text, start, end);
  const answer = result.answer ? fromServer(text, start + result.start, start + result.end) : null;
  const box = draw(textBox(), text, { passage, answer });
  const words = new Words(text);
  const home = button("Select the answer", () => picker.start(answer ?? words.from(passage[0])));
  const picker = new Picker({ box, text, home, scroller: body, onPick: save });
  const passageTop = () =>
    rangeOf(box, passage).getBoundingClientRect().top - body.getBoundingClientRect().top;
  const more = (label) => button(label, () => widen(passageTop()), "quiet.more");
  fill(body, more_before && more("Show earlier text"), box, more_after && more("Show later text"));
  fill(foot, picker.element, home);
  if (top !== undefined) body.scrollTop += passageTop() - top;
  else for (const span of [passage, answer ?? passage]) reveal(box, span, body);

  function save(span) {
    const isInside = passage[0] <= span[0] && span[1] <= passage[1];
    const [from, to] = isInside
      ? passage
      : [words.sentenceAt(span[0] - LABEL_MARGIN)[0], words.sentenceAt(span[1] + LABEL_MARGIN)[1]];
    dialog.close();
    labels.save(
      { ...item, context: text.slice(from, to) },
      span.map((offset) => offset - from),
    );
  }
}
