// Completion, the description of a name, and the usage of the call around the cursor.

import { autocompletion } from "@codemirror/autocomplete";
import { ViewPlugin, activateHover, closeHoverTooltips, hasHoverTooltips, hoverTooltip, keymap } from "@codemirror/view";
import { byId, element } from "../dom.js";
import { renderMarkdown } from "./markdown.js";

/** How many milliseconds the cursor must rest before the usage is shown. */
const DELAY = 250;

function completion(ask) {
  const source = async (context) => {
    if (!context.explicit && !context.matchBefore(/(?<![^\s()'`,])[^\s()"'`,\d.-][^\s()"]*/)) return null;
    const found = await ask("complete", { at: context.pos });
    if (!found) return null;
    // Among names that match equally well, the compiler's order holds.
    const options = found.options.map((option, rank) => ({ ...option, sortText: String(rank).padStart(5, "0") }));
    return { from: found.from, options };
  };
  return autocompletion({ override: [source], icons: false, optionClass: ({ type }) => `name-${type}` });
}

function description(ask) {
  const describe = async (at) => {
    const found = await ask("hover", { at });
    return found && { pos: found.from, end: found.to, create: () => ({ dom: renderMarkdown(found.markdown) }) };
  };
  // CodeMirror drops an answer that comes after any update, and asks again only for the mouse. So the key gets its answer first.
  let ready = null;
  const tooltip = hoverTooltip((_, at) => ready ?? describe(at), { hideOnChange: true });
  const open = (view) => {
    const { head } = view.state.selection.main;
    describe(head).then((found) => {
      if (!found) return;
      ready = found;
      activateHover(view, head, 1, { tooltip, until: ({ selection }) => Boolean(selection) });
      ready = null;
    });
    return true;
  };
  const close = (view) => {
    const isOpen = hasHoverTooltips(view.state);
    if (isOpen) view.dispatch({ effects: closeHoverTooltips });
    return isOpen;
  };
  return [tooltip, keymap.of([{ key: "Mod-i", run: open }, { key: "Escape", run: close }])];
}

function usage(ask) {
  return ViewPlugin.define((view) => {
    let timer;
    const show = async () => {
      const parts = await ask("signature", { at: view.state.selection.main.head });
      byId("signature").replaceChildren(...(parts ? parts.with(1, element("b", {}, parts[1])) : []));
    };
    byId("signature").replaceChildren();
    return {
      update({ docChanged, selectionSet }) {
        if (!docChanged && !selectionSet) return;
        clearTimeout(timer);
        timer = setTimeout(show, DELAY);
      },
      destroy: () => clearTimeout(timer),
    };
  });
}

export const help = (ask) => [completion(ask), description(ask), usage(ask)];
