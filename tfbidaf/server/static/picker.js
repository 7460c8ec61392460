// Lets a person select a span of a drawn text, by pointer or by keys, and offers to save it.

import { button, make } from "./dom.js";
import { sameSpan } from "./offsets.js";
import { offsetAt, rangeOf, reveal } from "./text.js";
import { quoted } from "./wording.js";
import { Words } from "./words.js";

const pickers = new WeakMap();

document.addEventListener("selectionchange", () => {
  const { anchorNode } = getSelection();
  const element = anchorNode instanceof Element ? anchorNode : anchorNode?.parentElement;
  pickers.get(element?.closest(".text"))?.follow();
});

const key = (name) => make("kbd", {}, name);

export class Picker {
  #span = null;
  #anchor = null; // The word where the selection began.
  #head = null; // The word that Shift moves.

  /** `home` is the button that starts it, and that gets the focus back. */
  constructor({ box, text, home, onPick, scroller = box }) {
    Object.assign(this, { box, text, home, onPick, scroller, words: new Words(text) });
    this.saver = button("", () => this.#save(), "primary");
    this.saver.setAttribute("aria-live", "polite");
    this.element = make(
      "div.picker",
      { hidden: "", onkeydown: (event) => event.key === "Escape" && this.#press(event) },
      make(
        "div.buttons",
        {},
        this.saver,
        button("Cancel", () => this.#stop()),
      ),
      make(
        "p.note",
        {},
        "Select the answer in the text. ",
        make(
          "span.keys",
          {},
          key("←"),
          " ",
          key("→"),
          " move by word, ",
          key("↑"),
          " ",
          key("↓"),
          " by sentence, ",
          key("Shift"),
          " extends, ",
          key("Enter"),
          " saves.",
        ),
      ),
    );
    box.tabIndex = -1;
    box.addEventListener("keydown", (event) => this.#press(event));
    pickers.set(box, this);
  }

  /** Begins with `span` selected, or else the first word. */
  start(span) {
    this.box.setAttribute("role", "application"); // Screen readers then pass the arrows on.
    this.box.setAttribute("aria-label", "Select the answer with the arrow keys and Shift");
    this.box.focus();
    this.#adopt(span ?? this.words.from(0));
    this.#select(this.#span);
  }

  /** Takes up the browser's selection, without the white space at its ends. */
  follow() {
    const range = getSelection().getRangeAt(0);
    const start = offsetAt(this.box, range.startContainer, range.startOffset);
    const chosen = this.text.slice(start, offsetAt(this.box, range.endContainer, range.endOffset));
    const first = start + chosen.length - chosen.trimStart().length;
    const span = [first, first + chosen.trim().length];
    if (!chosen.trim()) this.#forget();
    else if (!sameSpan(span, this.#span)) this.#adopt(span);
  }

  #adopt(span) {
    this.#anchor = [span[0], Math.min(this.words.from(span[0])[1], span[1])];
    this.#head = [Math.max(this.words.from(span[1] - 1, -1)[0], span[0]), span[1]];
    this.#offer(span);
  }

  #offer(span) {
    this.#span = span;
    this.saver.textContent = `Save ${quoted(this.text.slice(...span))}`;
    this.element.hidden = false;
  }

  #select(visible) {
    const { startContainer, startOffset, endContainer, endOffset } = rangeOf(this.box, this.#span);
    getSelection().setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
    reveal(this.box, visible, this.scroller);
  }

  #press(event) {
    if (!this.#span || event.altKey || event.metaKey) return;
    const word = this.words.step(event.key, event.shiftKey ? this.#head : this.#span);
    if (event.key === "Enter" && !event.repeat) this.#save();
    else if (event.key === "Escape") this.#stop();
    else if (word === undefined) return;
    else if (word) {
      this.#head = word;
      if (!event.shiftKey) this.#anchor = word;
      this.#offer([Math.min(this.#anchor[0], word[0]), Math.max(this.#anchor[1], word[1])]);
      this.#select(word);
    }
    event.preventDefault();
  }

  #save() {
    const span = this.#span;
    this.#stop();
    this.onPick(span);
  }

  #stop() {
    getSelection().removeAllRanges();
    this.#forget();
    this.home.focus();
  }

  #forget() {
    this.#span = null;
    this.element.hidden = true;
    this.box.removeAttribute("role");
    this.box.removeAttribute("aria-label");
  }
}
