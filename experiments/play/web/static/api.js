// Requests to the server. The token and the session are in the address, after the #.

const LOST =
  "The server does not answer. Your game was saved after its last move: " +
  "run 'meeple play --web' again, and choose it under \"Your games\".";

export const address = () => new URLSearchParams(location.hash.slice(1));

export class Refusal extends Error {
  constructor(message, status) {
    super(message[0].toUpperCase() + message.slice(1).replace(/\.?$/, "."));
    this.status = status;
  }
}

export async function request(path, body) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(address().get("token"))}` };
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`/api/${path}`, { method, headers, body }).catch(() => {
    throw new Refusal(LOST);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? "the server failed, and its terminal says why", response.status);
}

export const get = async (path) => (await request(path)).json();
export const post = async (path, fields) => (await request(path, JSON.stringify(fields))).json();

/** Go to a session, or with none to the start page. */
export function visit(session) {
  location.hash = new URLSearchParams({ token: address().get("token"), ...(session && { session }) });
}
