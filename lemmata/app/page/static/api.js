// Calls the server, and turns every failure into a sentence for the user.

/** A failed request. `status` is the server's, or undefined if no answer came. */
export class RequestError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A header holds bytes, and the server compares them with the key's UTF-8.
const asBytes = (text) => Array.from(new TextEncoder().encode(text), (b) => String.fromCharCode(b));

async function explainRefusal(response, hasKey) {
  const reason = (await response.json().catch(() => null))?.detail?.[0]?.msg;
  switch (response.status) {
    case 401:
      return hasKey ? "The server refused this API key." : "This server needs an API key.";
    case 413:
      return "The text is too long for this server. Analyze it in shorter parts.";
    case 429:
    case 503:
      return "The server is busy. Try again in a moment.";
    default:
      return response.status < 500 && reason
        ? `The server refused the request: ${reason}`
        : `The server could not answer (error ${response.status}). Try again.`;
  }
}

/** Return the JSON answer to a GET, or to a POST if there is a body. */
export async function ask(path, { body, key, signal }) {
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${asBytes(key).join("")}`;
  const method = body ? "POST" : "GET";
  let response;
  try {
    response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) });
  } catch {
    throw new RequestError("The server cannot be reached. Check that it is running, and try again.");
  }
  if (!response.ok) throw new RequestError(await explainRefusal(response, key), response.status);
  return response.json().catch(() => {
    throw new RequestError("The server's answer was cut off. Try again.");
  });
}
