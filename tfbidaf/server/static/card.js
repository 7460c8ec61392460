// One passage with its answer marked, and what a person can say of it.

import { showAttention } from "./attention.js";
import { button, fill, make } from "./dom.js";
import * as labels from "./labels.js";
import { fromServer, sameSpan } from "./offsets.js";
import { Picker } from "./picker.js";
import { draw, reveal, textBox } from "./text.js";
import { openDocument } from "./viewer.js";
import { percent, place, quoted } from "./wording.js";

export class Card {
  #chosen = 0;
  #drawn = null;

  /** `answers` are the candidates in `item.context`, best first. One from a file names it. */
  constructor(item, answers, isUnlikely = false) {
    Object.assign(this, { item, answers, box: textBox() });
    const [best] = answers;
    this.head = make("div.row");
    this.others = make("div.buttons.others", { role: "group", "aria-label": "Candidates" });
    this.choices = answers.map(({ answer, score }, at) =>
      button(`${answer ? quoted(answer) : "No answer"} ${percent(score)}`, () => this.#choose(at)),
    );
    this.confirm = button("Confirm", () => labels.save(item, this.#span));
    this.select = button("Select the answer", () => picker.start(this.#labelled ?? this.#span));
    this.none = button("No answer here", () => labels.save(item, null));
    this.saved = make("p.saved");
    const onPick = (span) => labels.save(item, span);
    const picker = new Picker({ box: this.box, text: item.context, home: this.select, onPick });
    const [attention, panel] = this.#attention();
    const open = best.file && button("Open document", () => openDocument(item, best), "quiet");
    this.element = make(
      isUnlikely ? "article.card.unlikely" : "article.card",
      { tabindex: -1 },
      this.head,
      best.file && make("p.note.source", {}, place(best)),
      this.box,
      picker.element,
      answers.length > 1 && fill(this.others, make("span.note", {}, "Candidates"), this.choices),
      make(
        "div.row",
        {},
        make("div.buttons.verdicts", {}, this.confirm, this.select, this.none),
        make("div.buttons", {}, open, attention),
      ),
      this.saved,
      panel,
    );
    this.update();
  }

  /** Scrolls a long passage to its answer. The card must be in the page. */
  revealAnswer() {
    if (this.#span) reveal(this.box, this.#span);
  }

  update() {
    const { answer, score } = this.answers[this.#chosen];
    const label = labels.find(this.item);
    const state = `${this.#chosen} ${label?.id}`;
    if (state === this.#drawn) return; // Drawing again would drop a selection.
    this.#drawn = state;
    const title = answer
      ? make("h2", { dir: "auto" }, answer)
      : make("h2.none", {}, "No answer found in this passage");
    fill(this.head, title, (answer || score > 0) && confidence(score));
    const { scrollTop } = this.box;
    draw(this.box, this.item.context, { answer: this.#span, labelled: this.#labelled });
    this.box.scrollTop = scrollTop;
    this.choices.forEach((choice, at) => choice.setAttribute("aria-pressed", at === this.#chosen));
    this.confirm.hidden = !answer;
    this.confirm.setAttribute("aria-pressed", !!label && sameSpan(this.#labelled, this.#span));
    this.none.setAttribute("aria-pressed", !!label?.is_impossible);
    const remove = () => labels.remove(label).then(() => this.select.focus());
    fill(
      this.saved,
      label && [`✓ Saved: ${labels.describe(label)} `, button("Remove", remove, "quiet")],
    );
    this.saved.hidden = !label;
  }

  get #span() {
    const { answer, start, end } = this.answers[this.#chosen];
    return answer ? fromServer(this.item.context, start, end) : null;
  }

  get #labelled() {
    const label = labels.find(this.item);
    return label ? labels.spanOf(label) : null;
  }

  #choose(at) {
    this.#chosen = at;
    this.update();
    this.revealAnswer();
  }

  #attention() {
    const panel = make("div.attention", { hidden: "" });
    const toggle = button(
      "Attention",
      () => {
        panel.hidden = !panel.hidden;
        toggle.setAttribute("aria-expanded", !panel.hidden);
        if (!panel.hidden) showAttention(panel, this.item);
      },
      "quiet",
    );
    toggle.setAttribute("aria-expanded", false);
    return [toggle, panel];
  }
}

function confidence(score) {
  const bar = make("span.bar");
  bar.style.setProperty("--share", `${(100 * score).toFixed(1)}%`);
  const name = make("span.unseen", {}, "Confidence ");
  return make("span.confidence.note", { title: "Confidence" }, bar, name, percent(score));
}
