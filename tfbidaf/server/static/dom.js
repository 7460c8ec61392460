// Builds elements. A string among the children is always text, never markup.

export const byId = (id) => document.getElementById(id);

/** `name` is a tag with classes, as in "p.note". An attribute such as `onclick` is a listener. */
export function make(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Lists are flattened, and empty values are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const button = (label, onclick, style) =>
  make(style ? `button.${style}` : "button", { type: "button", onclick }, label);

export const waiting = (message) => make("p.waiting", {}, message);

export const empty = (title, ...advice) => make("div.empty", {}, make("strong", {}, title), advice);

export const problem = (message, retry) =>
  make("p.problem", { role: "alert" }, message, retry && button("Try again", retry));
