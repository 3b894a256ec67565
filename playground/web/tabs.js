// The tabs, and the listing of generated code that all but the first show. Only the chosen listing is made.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { shader } from "@codemirror/legacy-modes/mode/clike";
import { commonLisp } from "@codemirror/legacy-modes/mode/commonlisp";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { announce, byId, copy } from "./dom.js";

/** How many milliseconds the source must rest before its listing is made. */
const DELAY = 150;

const assembly = simpleMode({
  start: [
    { regex: /;.*/, token: "comment" },
    { regex: /"[^"]*"/, token: "string" },
    { regex: /Op\w+/, token: "keyword" },
    { regex: /%\w+/, token: "variable" },
    { regex: /[A-Za-z]\w*/, token: "type" },
    { regex: /-?\d[\w.+-]*/, token: "number" },
  ],
});

/** The highlighting of each listing. WGSL is near enough to Rust to take that of Rust. */
const MODES = { wgsl: rust, glsl: shader, spirv: assembly, ir: commonLisp, rust };

export class Tabs {
  #language;
  #tabs = [...byId("tabs").children];
  #chosen;
  #revision;
  #timer;
  #mode = new Compartment();
  #view;
  /** The tab that the view has the text of. */
  #shown;

  constructor(language) {
    this.#language = language;
    this.#view = new EditorView({
      parent: byId("listing"),
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": "Generated code", inputmode: "none" }),
        syntaxHighlighting(classHighlighter),
        search(),
        keymap.of(searchKeymap),
        this.#mode.of([]),
      ],
    });
    for (const [index, tab] of this.#tabs.entries()) {
      tab.onclick = () => this.#choose(tab);
      tab.onkeydown = (event) => {
        const place = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
        if (place === undefined) return;
        event.preventDefault();
        const other = this.#tabs.at(place % this.#tabs.length);
        other.focus();
        this.#choose(other);
      };
    }
    byId("copy").onclick = async () => {
      const isCopied = await copy(this.#view.state.doc.toString());
      announce(isCopied ? `The ${this.#chosen.textContent} is on the clipboard.` : "The browser did not allow the copy.");
    };
    this.#choose(this.#tabs[0]);
  }

  update(revision) {
    this.#revision = revision;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#list(), DELAY);
  }

  #choose(chosen) {
    this.#chosen = chosen;
    for (const tab of this.#tabs) {
      tab.setAttribute("aria-selected", tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
    }
    byId("uniforms").hidden = Boolean(chosen.value);
    byId("listing").hidden = !chosen.value;
    byId("listing").setAttribute("aria-labelledby", chosen.id);
    this.#list();
  }

  async #list() {
    const [tab, panel] = [this.#chosen, byId("listing")];
    if (!tab.value || !this.#revision) return;
    const { source, signal } = this.#revision;
    panel.setAttribute("aria-busy", true);
    let [text, mode] = ["", StreamLanguage.define(MODES[tab.value])];
    try {
      text = await this.#language.ask({ list: { source, listing: tab.value } }, signal);
    } catch (error) {
      [text, mode] = [error.message, []];
    }
    if (signal.aborted || tab !== this.#chosen) return;
    // An edit leaves the listing scrolled to where it was, and another tab starts at its top.
    const scroller = this.#view.scrollDOM;
    const top = tab === this.#shown ? scroller.scrollTop : 0;
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, effects: this.#mode.reconfigure(mode) });
    scroller.scrollTop = top;
    this.#shown = tab;
    panel.setAttribute("aria-busy", false);
  }
}
