// One message at the foot of the window, with one thing to do about it.

import { button, byId, fill, make } from "./dom.js";

export function notify(message, { action, onAction, failed = false } = {}) {
  const close = button("×", dismiss, "quiet");
  close.setAttribute("aria-label", "Dismiss");
  const parts = [make("span", {}, message), action && button(action, onAction, "quiet"), close];
  fill(
    byId("notice"),
    failed ? make("div.failed", { role: "alert" }, parts) : make("div", {}, parts),
  );
}

const dismiss = () => fill(byId("notice"));

/** For when the person has moved on. A failure stays, since a label may depend on it. */
export const dismissSuccess = () => byId("notice").querySelector(".failed") ?? dismiss();
