// Starts the page, and moves between its two views.

import { call } from "./api.js";
import { focusForm, startAsking } from "./ask.js";
import { byId, fill, problem, waiting } from "./dom.js";
import * as labels from "./labels.js";
import { dismissSuccess, notify } from "./notice.js";
import { openReview, startReview } from "./review.js";

async function start() {
  fill(byId("start"), waiting("Connecting…"));
  let status;
  try {
    status = await call("GET", "status");
  } catch (error) {
    return fill(byId("start"), problem(error.message, start));
  }
  fill(byId("start"));
  startAsking(status);
  startReview(status);
  addEventListener("hashchange", route);
  addEventListener("keydown", shortcut);
  route();
}

function route() {
  const view = location.hash === "#labels" ? "labels" : "ask";
  byId("viewer").close();
  dismissSuccess();
  for (const name of ["ask", "labels"]) {
    byId(name).hidden = name !== view;
    byId(`to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  if (view === "labels") return openReview();
  focusForm();
  labels.load().catch((error) => notify(error.message, { failed: true }));
}

function shortcut(event) {
  if (event.target.matches("input[type=text], textarea") || byId("viewer").open) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand && event.key === "z" && !event.shiftKey) labels.undo();
  else if (!isCommand && event.key === "/" && !byId("ask").hidden) focusForm();
  else return;
  event.preventDefault();
}

start();
