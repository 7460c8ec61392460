// Shades a passage by what the model attended to: overall, or for one word of the question.

import { call } from "./api.js";
import { button, fill, make, problem, waiting } from "./dom.js";
import { unitsIn } from "./offsets.js";
import { textBox } from "./text.js";

export async function showAttention(panel, { question, context }) {
  fill(panel, waiting("Reading the model's weights…"));
  try {
    fill(panel, shading(context, await call("POST", "attention", { question, context })));
  } catch (error) {
    const retry = error.status !== 422 && (() => showAttention(panel, { question, context }));
    fill(panel, problem(error.message, retry));
  }
}

function shading(context, found) {
  const units = unitsIn(context);
  const spans = found.context_spans.map((span) => span.map(units));
  const tokens = spans.map((span) => make("span", {}, context.slice(...span)));
  const between = spans.map(([start], at) => context.slice(spans[at - 1]?.[1] ?? start, start));
  const isWindow = (context.slice(0, spans[0][0]) + context.slice(spans.at(-1)[1])).trim();
  const caption = make("p.note");
  const views = found.question_tokens.map((word, column) => ({
    name: word,
    weights: found.context_to_question.map((row) => row[column]),
    meaning: `How much each word of the passage attended to “${word}”`,
  }));
  if (found.question_to_context) {
    const meaning = "How much the question attended to each word of the passage";
    views.unshift({ name: "Whole question", weights: found.question_to_context, meaning });
  }
  const shown = views.filter(({ name }) => name);
  const choices = shown.map(({ name }, at) => button(name, () => choose(at)));

  function choose(chosen) {
    const { weights, meaning } = shown[chosen];
    const largest = Math.max(...weights);
    tokens.forEach((token, at) => {
      token.style.setProperty("--weight", (weights[at] / (largest || 1)).toFixed(3));
      token.title = weights[at].toFixed(3);
    });
    choices.forEach((choice, at) => choice.setAttribute("aria-pressed", at === chosen));
    const top = tokens[weights.indexOf(largest)].textContent;
    caption.textContent = `${meaning}. The most is ${largest.toFixed(2)}, at “${top}”.`;
    if (isWindow) caption.append(" The text is long, so this is the part around the answer.");
  }

  choose(0);
  return [
    make("div.buttons", { role: "group", "aria-label": "Word of the question" }, choices),
    fill(
      textBox(),
      tokens.map((token, at) => [between[at], token]),
    ),
    caption,
  ];
}
