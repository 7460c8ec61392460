// Calls the server. A failure is an Error whose message can be shown as it is.

export async function call(method, path, body, signal) {
  let response, result;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal });
    result = await response.json();
  } catch {
    if (!response) throw new Error("The server does not answer. Is tfbidaf-serve still running?");
  }
  if (response.ok && result !== undefined) return result;
  const message = result?.error ?? `The server's reply (${response.status}) cannot be read.`;
  throw Object.assign(new Error(message), { status: response.status });
}
