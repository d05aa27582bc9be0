// What the page knows of the review, and the calls that tell it more. It keeps nothing of its own, so a reload
// loses nothing. Addresses are relative, which gives them the token.

export const review = { about: null, revision: 0, questions: [], progress: null };

// A Refusal has the server's answer. Any other failure of a call means that none came.
export class Refusal extends Error {}
export class Stale extends Refusal {}
export class Silence extends Error {}

async function call(path, options) {
  let response, text;
  try {
    response = await fetch(path, options);
    text = await response.text();
  } catch (cause) {
    throw new Silence(path, { cause });
  }
  if (response.status === 403) throw new Silence(path); // a later review has this port, and another token
  if (response.status === 409) throw new Stale(text);
  if (!response.ok) throw new Refusal(text.trim());
  return JSON.parse(text);
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);

export const post = (path, body) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export async function refresh() {
  review.about ??= await get("about");
  Object.assign(review, await get("state"));
}

// Returns the number of examples that changed, once that is on disk.
export async function change(path, body = {}) {
  const { changed, ...state } = await post(path, { revision: review.revision, ...body });
  Object.assign(review, state);
  return changed;
}
