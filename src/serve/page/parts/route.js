// The address after `#`: a view, and its query.

export function currentRoute() {
  const [, view, query] = /^#\/(\w*)\??(.*)/s.exec(location.hash) ?? [];
  return { view: view || "review", query: new URLSearchParams(query) };
}

/**
 * @param {string} view
 * @param {Record<string, string | number | null | undefined>} query Empty values are left out.
 */
export function href(view, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return `#/${view}${text && `?${text}`}`;
}

/**
 * This view, with some of its query changed.
 * @param {Record<string, string | number | null>} changes
 */
export function hrefWith(changes) {
  const { view, query } = currentRoute();
  return href(view, { ...Object.fromEntries(query), ...changes });
}

/** Has the view drawn anew. */
export function redraw() {
  dispatchEvent(new Event("memvet:redraw"));
}
