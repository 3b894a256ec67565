// Shows the little Markdown that the compiler writes. It may quote the user's text, so no markup in it is obeyed but this.

import { element } from "../dom.js";

/** The nodes of a text, where what stands between backquotes is code. */
export function withCode(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** A link leads into the manual, which the site lacks, so only its words are kept. */
const withoutLinks = (text) => text.replaceAll(/\[([^\]\n]+)\]\([^)\s]+\)/g, "$1");

function paragraph(text) {
  const [lead, ...items] = withoutLinks(text).split(/^- /m);
  const list = element("ul", {}, ...items.map((item) => element("li", {}, ...withCode(item))));
  return element("div", {}, ...withCode(lead), ...(items.length > 0 ? [list] : []));
}

export function renderMarkdown(markdown) {
  const blocks = markdown.split(/^`{3,}.*\n?/m).flatMap((part, index) => {
    if (index % 2) return [element("pre", {}, part)];
    return part.split("\n\n").filter((text) => text.trim()).map(paragraph);
  });
  return element("div", { className: "markdown" }, ...blocks);
}
