// Filters and draws the errors. Text from the data only ever becomes text nodes.
const PAGE = 20;
const MARGIN = 500; // Characters shown on each side of a span.
const { passages, errors } = JSON.parse(document.getElementById("error-data").textContent);
const [form, list, count, more] = ["filters", "list", "count", "more"].map((id) =>
  document.getElementById(id),
);
const COMPARISONS = {
  disagree: (error) => error.others.length > 0,
  beaten: (error) => error.others.some((other) => other.exact),
};
const lowered = passages.map((passage) => passage.toLowerCase());
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function markedPassage(error) {
  const text = Array.from(passages[error.passage]); // Spans count code points.
  const spans = [error.gold, error.predicted].filter(Boolean);
  const shown = (spans.length ? spans : [[0, MARGIN]]).map(([start, end]) => [
    Math.max(0, start - MARGIN),
    Math.min(text.length, end + MARGIN),
  ]);
  const cuts = [...new Set([0, text.length, ...spans.flat(), ...shown.flat()])];
  cuts.sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, at) => {
    const inside = (span) => span && span[0] <= cuts[at] && end <= span[1];
    if (!shown.some(inside)) return " […] ";
    const piece = text.slice(cuts[at], end).join("");
    const classes = ["gold", "predicted"].filter((name) => inside(error[name]));
    return classes.length ? element("mark", classes.join(" "), piece) : piece;
  });
  return element("p", "passage", ...pieces);
}

function card(error) {
  const chosen = (name, item = error) => form.elements[name].options[item[name] + 1].text;
  const others = error.others.map((other) => {
    const line = `${chosen("model", other)}: ${other.answer || "(no answer)"} (F1 ${other.f1})`;
    return element("p", "other", line);
  });
  const by = form.elements.others ? ` by ${chosen("model")}` : "";
  const facts = [chosen("kind"), `F1 ${error.f1}`, `score ${error.score}`];
  facts.push(`id ${error.id}`);
  if (error.unknown.length) facts.push(`out of vocabulary: ${error.unknown.join(", ")}`);
  return element(
    "article",
    "",
    element("p", "", element("b", "question", error.question)),
    element("p", "", `Gold: ${error.golds.join(" | ") || "(no answer)"}`),
    element("p", "", `Predicted${by}: ${error.answer || "(no answer)"}`),
    ...others,
    markedPassage(error),
    element("p", "note", facts.join(" · ")),
  );
}

function showMore() {
  const done = list.children.length;
  list.append(...matching.slice(done, done + PAGE).map(card));
  more.hidden = list.children.length === matching.length;
}

function filter() {
  const fields = form.elements;
  const text = fields.text.value.trim().toLowerCase();
  const inPassage = lowered.map((passage) => passage.includes(text));
  const agrees = (error, name) => !fields[name].value || error[name] === Number(fields[name].value);
  const compares = COMPARISONS[fields.others?.value] ?? (() => true);
  matching = errors.filter(
    (error) =>
      ["model", "kind", "word", "topic"].every((name) => agrees(error, name)) &&
      compares(error) &&
      (!fields.unknown.checked || error.unknown.length > 0) &&
      (inPassage[error.passage] || `${error.id} ${error.question}`.toLowerCase().includes(text)),
  );
  const number = (items) => items.length.toLocaleString("en");
  count.textContent = `${number(matching)} of ${number(errors)} errors`;
  list.replaceChildren();
  showMore();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
filter();
