// The list of saved labels, newest first.

import { button, byId, empty, fill, make, problem, waiting } from "./dom.js";
import * as labels from "./labels.js";
import { draw, reveal, textBox } from "./text.js";
import { counted } from "./wording.js";

const AT_ONCE = 30;

const list = byId("review");
let file;
let shown = AT_ONCE;

export function startReview(status) {
  file = status.labels;
  labels.watch(() => {
    byId("label-count").textContent = labels.all().length || "";
    if (!byId("labels").hidden) redraw();
  });
}

/** Reads the file again, since another server or an editor may have changed it. */
export async function openReview() {
  shown = AT_ONCE;
  fill(list, waiting("Reading the labels…"));
  await labels.load().catch((error) => fill(list, problem(error.message, openReview)));
}

function redraw() {
  const all = labels.all().toReversed();
  const name = make("code", {}, file.file);
  if (!all.length) {
    const advice =
      "Confirm an answer, select the right one, or say that there is none. Each is saved to ";
    return fill(list, empty("No labels yet", advice, name, "."));
  }
  const entries = all.slice(0, shown).map(entry);
  const older = () => {
    shown += AT_ONCE;
    redraw();
    focusEntry(shown - AT_ONCE);
  };
  const isEnough = all.some(({ context }) => context !== all[0].context);
  const next = isEnough
    ? "To train a reader on them:"
    : "Once two passages have labels, this trains a reader on them:";
  fill(
    list,
    make("p", {}, `${counted(all.length, "label")} in `, name, `. ${next}`),
    make("pre", {}, file.command),
    entries.map(({ element }) => element),
    all.length > shown && button("Show older labels", older, "quiet.more"),
  );
  for (const { box, span } of entries) if (span) reveal(box, span);
}

function entry(label, at) {
  const span = labels.spanOf(label);
  const box = draw(textBox(), label.context, { labelled: span });
  const remove = button("Remove", () => labels.remove(label).then(() => focusEntry(at)), "quiet");
  const when = new Date(label.saved).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const element = make(
    "article.card",
    { tabindex: -1 },
    make("div.row", {}, make("h2", { dir: "auto" }, label.question), remove),
    make("p.note.source", {}, `${label.title || "Pasted passage"} · ${when}`),
    box,
    make("p.saved", {}, `✓ ${span ? labels.describe(label) : "No answer in this passage"}`),
  );
  return { element, box, span };
}

function focusEntry(at) {
  const entries = list.querySelectorAll("article");
  (entries[Math.min(at, entries.length - 1)] ?? byId("labels-title")).focus();
}
