// Builds elements. Text from the daemon enters the page only as text nodes and attributes' values.

export const byId = (id) => document.getElementById(id);

/** `attributes` may be just the class. Children that are false or empty are left out. */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(Boolean));
  made.normalize();
  return made;
}

function updateAttributes(shown, fresh) {
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else if (name === "style") shown.style.cssText = value;  // The page's policy forbids the attribute.
    else shown.setAttribute(name, value);
  }
}

/** Changes only what differs, so that a selection, the focus and the scroll position stay. */
export function update(parent, ...children) {
  const wanted = children.flat().filter(Boolean).map((child) => (child.nodeName ? child : new Text(child)));
  const ids = new Set(wanted.map((child) => child.id));
  for (const old of [...parent.children]) {
    if (old.id && !ids.has(old.id)) old.remove();
  }
  wanted.forEach((fresh, i) => {
    const shown = parent.childNodes[i];
    if (shown?.nodeName !== fresh.nodeName || shown.id !== fresh.id) {
      parent.insertBefore(fresh, shown ?? null);
    } else if (fresh instanceof Text) {
      if (shown.data !== fresh.data) shown.data = fresh.data;
    } else {
      updateAttributes(shown, fresh);
      update(shown, ...fresh.childNodes);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}
