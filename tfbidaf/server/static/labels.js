// The labels as the server has them, and the changes that can be undone.
// An item is a question about a passage: { question, context, title }.

import { call } from "./api.js";
import { notify } from "./notice.js";
import { fromServer, sameSpan, toServer } from "./offsets.js";
import { quoted } from "./wording.js";

let labels = [];
let queue = Promise.resolve(); // Requests go one by one, so that they land in the order given.
const reversals = [];
const watchers = [];

export const all = () => labels;
export const watch = (watcher) => watchers.push(watcher);
export const find = (item) => labels.find((label) => samePair(label, item));

/** Null if the label says that there is no answer. */
export function spanOf({ context, answers: [gold] }) {
  if (!gold) return null;
  return fromServer(context, gold.answer_start, gold.answer_start + Array.from(gold.text).length);
}

export const describe = ({ answers: [gold] }) => (gold ? quoted(gold.text) : "no answer");

export const load = () => inTurn(async () => publish(await call("GET", "labels")));

export const save = (item, span) =>
  attempt("Not saved", async () => {
    const { label, replaced } = await put(item, span);
    if (!replaced) reversals.push(() => drop(label));
    else if (!sameSpan(spanOf(replaced), span)) reversals.push(() => restore(replaced));
    return `Saved: ${describe(label)}`;
  });

export const remove = (label) =>
  attempt("Not removed", async () => {
    await drop(label);
    reversals.push(() => restore(label));
    return `Removed: ${describe(label)}`;
  });

export const undo = () =>
  attempt("Not undone", async () => {
    if (!reversals.length) return "There is nothing to undo.";
    await reversals.at(-1)();
    reversals.pop();
    return "Undone.";
  });

async function put(item, span) {
  const { question, context, title } = item;
  const body = { question, context, title, span: span && toServer(context, span) };
  const saved = await call("POST", "labels", body);
  publish([...labels.filter((label) => !samePair(label, item)), saved.label]);
  return saved;
}

const restore = (label) => put(label, spanOf(label));

/** A label that was replaced and then restored has a new id, so it is looked up again. */
async function drop(item) {
  const { id } = labels.includes(item) ? item : (find(item) ?? item);
  await call("DELETE", `labels/${encodeURIComponent(id)}`).catch((error) => {
    if (error.status !== 404) throw error; // Otherwise it was removed elsewhere.
  });
  publish(labels.filter((label) => label.id !== id));
}

async function attempt(failure, change) {
  try {
    const message = await inTurn(change);
    notify(message, reversals.length ? { action: "Undo", onAction: undo } : {});
  } catch (error) {
    const onAction = () => attempt(failure, change);
    notify(`${failure}. ${error.message}`, { action: "Try again", onAction, failed: true });
  }
}

function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

function publish(latest) {
  labels = latest;
  for (const watcher of watchers) watcher();
}

const samePair = (one, other) => one.question === other.question && one.context === other.context;
