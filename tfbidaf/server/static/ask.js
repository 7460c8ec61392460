// The form, and the results of its last question.

import { call } from "./api.js";
import { Card } from "./card.js";
import { button, byId, empty, fill, make, problem, waiting } from "./dom.js";
import * as labels from "./labels.js";
import { dismissSuccess } from "./notice.js";
import { counted } from "./wording.js";

const FIRST_RESULTS = 3;
const MORE_RESULTS = 10;

const [form, summary, results] = ["form", "summary", "results"].map(byId);
const [questionField, contextField] = ["question", "context"].map(byId);
let status;
let cards = [];
let request = new AbortController();

const isPasting = () => form.elements.mode.value === "passage";

export function startAsking(first) {
  status = first;
  if (!status.collection) form.elements.mode.value = "passage";
  byId("modes").hidden = !status.collection;
  byId("modes").addEventListener("change", reset);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  contextField.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  });
  labels.watch(() => cards.forEach((card) => card.update()));
  reset();
}

export const focusForm = () =>
  (isPasting() && !contextField.value ? contextField : questionField).focus();

function reset() {
  request.abort();
  byId("paste").hidden = !isPasting();
  describe();
  show(welcome());
}

function welcome() {
  if (isPasting()) {
    const hint = !status.collection && [
      " To search files, run ",
      make("code", {}, "tfbidaf-serve FOLDER"),
      ".",
    ];
    return empty("Paste a passage, and ask about it", "The answer is marked in the text.", hint);
  }
  return empty(
    "Ask your documents",
    "The passages that answer best are shown, with the answer marked and where it is from.",
  );
}

function describe() {
  const collection = !isPasting() && status.collection;
  const files = collection ? `${counted(collection.files, "file")} · ` : "";
  byId("about").textContent = files + status.model;
  const skipped = Object.values(collection?.skipped ?? {});
  const reasons = skipped.map((why) => make("li", {}, why));
  const title = make("summary", {}, `${counted(skipped.length, "file")} skipped`);
  fill(byId("skipped"), skipped.length && make("details.note", {}, title, make("ul", {}, reasons)));
}

function submit() {
  const [question, context] = [questionField.value.trim(), contextField.value].map((text) =>
    text.toWellFormed(),
  );
  if (isPasting() && !context.trim()) return lack(contextField, "Paste a passage first.");
  if (!question) return lack(questionField, "Type a question first.");
  if (isPasting()) run("Reading the passage…", (signal) => readPassage(question, context, signal));
  else run("Searching…", (signal) => search(question, FIRST_RESULTS, signal));
}

function lack(field, message) {
  fill(summary, problem(message));
  field.focus();
}

/** Only the last request may show its result. */
async function run(message, work) {
  request.abort();
  const { signal } = (request = new AbortController());
  dismissSuccess();
  show(waiting(message));
  try {
    await work(signal);
  } catch (error) {
    const mayPass = !error.status || error.status >= 500;
    if (!signal.aborted) show(problem(error.message, mayPass && (() => run(message, work))));
  }
}

async function readPassage(question, context, signal) {
  const parameters = { top_k: FIRST_RESULTS, handle_impossible_answer: true };
  const answers = await call(
    "POST",
    "answer",
    { inputs: { question, context }, parameters },
    signal,
  );
  const card = new Card({ question, context, title: "" }, answers);
  show(make("p.unseen", {}, `Answer: ${answers[0].answer || "none"}`), [card]);
}

async function search(question, count, signal) {
  const found = await call("POST", "ask", { question, top_k: count }, signal);
  status = await call("GET", "status", undefined, signal); // Files may have come and gone.
  describe();
  if (!found.length) return show(empty("No passage matches", "Try other words."));
  const isUnlikely = ({ score }) => score < status.collection.likely;
  const message = found.every(isUnlikely)
    ? make(
        "p.doubt",
        {},
        make("strong", {}, "No passage is likely to answer this. "),
        "These are the nearest.",
      )
    : make("p.unseen", {}, `${counted(found.length, "passage")}. Best answer: ${found[0].answer}`);
  const item = ({ passage, file }) => ({ question, context: passage, title: file });
  show(
    message,
    found.map((result) => new Card(item(result), [result], isUnlikely(result))),
  );
  if (count === MORE_RESULTS) cards[Math.min(FIRST_RESULTS, cards.length - 1)].element.focus();
  else if (found.length === count) {
    const more = () => run("Searching…", (next) => search(question, MORE_RESULTS, next));
    results.append(button("Show more passages", more, "quiet.more"));
  }
}

function show(message, shown = []) {
  cards = shown;
  fill(summary, message);
  fill(
    results,
    cards.map((card) => card.element),
  );
  cards.forEach((card) => card.revealAnswer());
}
