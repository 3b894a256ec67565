// Finds and makes elements. Every string becomes a text node, so nothing that a user wrote is read as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sets the text of an element if it differs, so that a screen reader does not say it again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Shows a line of news under the header. With `link`, it shows that too, ready to be copied. */
export function announce(text, link) {
  setText(byId("news"), text);
  Object.assign(byId("link"), { value: link ?? "", hidden: !link });
}

/** Puts text on the clipboard, and says whether the browser allowed it. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
