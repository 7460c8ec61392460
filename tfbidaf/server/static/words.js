// Steps through a text by words and sentences. A mark such as "%" counts as a word.

export class Words {
  constructor(text) {
    const segments = (granularity, of) => new Intl.Segmenter("en", { granularity }).segment(of);
    this.text = text;
    this.words = segments("word", text);
    // A lone line end is only where a line was wrapped.
    this.sentences = segments("sentence", text.replace(/(?<!\n\r?)\r?\n(?!\r?\n)/g, blanks));
  }

  /** The span of the word at `offset`, or of the next one in the direction of `step`. */
  from(offset, step = 1) {
    for (let found; (found = this.words.containing(offset));) {
      const span = [found.index, found.index + found.segment.length];
      if (found.segment.trim()) return span;
      offset = step > 0 ? span[1] : span[0] - 1;
    }
    return null;
  }

  sentenceAt(offset) {
    const within = Math.max(0, Math.min(offset, this.text.length - 1));
    const { index, segment } = this.sentences.containing(within);
    return [index, index + segment.length];
  }

  /** The word that `key` leads to from `span`: null at the text's end, undefined for other keys. */
  step(key, [start, end]) {
    switch (key) {
      case "ArrowRight":
        return this.from(end);
      case "ArrowLeft":
        return this.from(start - 1, -1);
      case "ArrowDown":
        return this.from(this.sentenceAt(end - 1)[1]);
      case "ArrowUp":
        return this.from(this.sentenceAt(this.from(start - 1, -1)?.[0] ?? 0)[0]);
      case "Home":
        return this.from(0);
      case "End":
        return this.from(this.text.length - 1, -1);
    }
  }
}

const blanks = (text) => " ".repeat(text.length);
