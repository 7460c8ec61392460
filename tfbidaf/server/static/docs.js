// Draws the server's OpenAPI schema, with a form to try each route.

import { call } from "./api.js";
import { byId, fill, make, problem } from "./dom.js";

let schemas;

const resolved = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").at(-1)] : schema);
const bodyOf = (message) => message?.content["application/json"].schema;

/** Descriptions put code in backticks. */
const prose = (text = "") =>
  text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

function typeOf(reference) {
  const schema = resolved(reference);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? schema.prefixItems[0])}`;
  if ("const" in schema) return JSON.stringify(schema.const);
  const range = ["minimum", "maximum"].map((key, at) =>
    key in schema ? ` ${["from", "to"][at]} ${schema[key]}` : "",
  );
  return schema.type + range.join("");
}

function objectIn(reference) {
  const schema = resolved(reference);
  if (schema.anyOf) return schema.anyOf.map(objectIn).find(Boolean);
  return schema.items ? objectIn(schema.items) : schema.properties && schema;
}

function fields(reference) {
  const object = objectIn(reference);
  const items = Object.entries(object?.properties ?? {}).map(([name, field]) => {
    const given =
      field.default === undefined ? "optional" : `default ${JSON.stringify(field.default)}`;
    const kind = object.required?.includes(name) ? typeOf(field) : `${typeOf(field)}; ${given}`;
    const about = [make("span.note", {}, ` (${kind}) `), prose(field.description)];
    return make("li", {}, make("code", {}, name), about, fields(field));
  });
  return items.length && make("ul", {}, items);
}

const section = (title, schema) =>
  schema && [make("h3", {}, `${title} `, make("span.note", {}, typeOf(schema))), fields(schema)];

function trial(method, path, operation) {
  const request = bodyOf(operation.requestBody);
  const example = request && JSON.stringify(resolved(request).examples?.[0] ?? {}, null, 2);
  const body =
    example &&
    make("textarea", { rows: example.split("\n").length, "aria-label": "Body" }, example);
  const inputs = (operation.parameters ?? []).map(({ name }) =>
    make("input", { type: "text", name, placeholder: name, "aria-label": name, required: "" }),
  );
  const output = make("div", { role: "status" });
  async function onsubmit(event) {
    event.preventDefault();
    const filled = (url, { name, value }) => url.replace(`{${name}}`, encodeURIComponent(value));
    try {
      const result = await call(
        method,
        inputs.reduce(filled, `.${path}`),
        body && JSON.parse(body.value),
      );
      fill(output, make("pre", {}, JSON.stringify(result, null, 2)));
    } catch (error) {
      fill(output, problem(error.message));
    }
  }
  const form = make("form", { onsubmit }, inputs, body, make("button.primary", {}, "Send"));
  return make("details", {}, make("summary", {}, "Try it"), form, output);
}

const route = (method, path, operation) =>
  make(
    "article.card",
    {},
    make("h2", {}, make("span", {}, method), ` ${path}`),
    make("p", {}, prose(operation.description)),
    section("Request", bodyOf(operation.requestBody)),
    section("Result", bodyOf(operation.responses[200])),
    trial(method, path, operation),
  );

async function start() {
  try {
    const { paths, components } = await call("GET", "openapi.json");
    ({ schemas } = components);
    const routes = Object.entries(paths).map(([path, operations]) =>
      Object.entries(operations).map(([method, each]) => route(method.toUpperCase(), path, each)),
    );
    fill(byId("routes"), routes);
  } catch (error) {
    fill(byId("routes"), problem(error.message, start));
  }
}

start();
