// Which view is shown. The address keeps it for a reload.

import { byId } from "./example.js";

const names = ["question", "list", "finish"];

// "opened" is the id of an example that was opened from the list, or null.
export const place = { view: names.find((name) => location.hash === `#/${name}`) ?? "question", opened: null };

export function go(view, opened = null) {
  Object.assign(place, { view, opened });
  history.replaceState(null, "", `#/${view}`);
}

export function reveal(view) {
  const arrives = byId(view).hidden;
  for (const name of names) byId(name).hidden = name !== view;
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaCurrent = button.dataset.view === (place.opened === null ? view : "list") ? "page" : null;
  }
  if (arrives) {
    scrollTo(0, 0);
    byId(view).focus({ preventScroll: true });
  }
}
