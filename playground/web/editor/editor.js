// The editor of the source.

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { announce, byId } from "../dom.js";
import { checking } from "./checking.js";
import { help } from "./help.js";
import { clsl } from "./syntax.js";

export class Editor {
  #view = new EditorView({ parent: byId("editor") });
  #extensions;
  #language;
  #onRevision;
  #source = "";
  #stale = new AbortController();

  /** `onRevision` gets each new `source`, with a `signal` that aborts when the next one comes. */
  constructor(compiler, language, onRevision) {
    this.#language = language;
    this.#onRevision = onRevision;
    const ask = (name, details) => this.#ask(name, details);
    this.#extensions = [
      clsl(compiler),
      syntaxHighlighting(classHighlighter),
      bracketMatching(),
      closeBrackets(),
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      checking(ask),
      help(ask),
      keymap.of([
        // With no completion to accept, Tab moves the focus on.
        { key: "Tab", run: acceptCompletion },
        { key: "Shift-Alt-f", run: () => Boolean(this.format()) },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Shader source" }),
      EditorView.updateListener.of((update) => update.docChanged && this.#revise()),
    ];
  }

  /** Shows another source, which has a history of its own. */
  open(source) {
    this.#view.setState(EditorState.create({ doc: source, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#revise();
  }

  async format() {
    const { signal } = this.#stale;
    try {
      const changes = await this.#language.ask({ format: { source: this.#source } }, signal);
      this.#view.dispatch({ changes, userEvent: "format" });
    } catch (error) {
      if (!signal.aborted) announce(`This cannot be formatted. ${error.message.split("\n")[0]}`);
    }
  }

  #revise() {
    this.#stale.abort();
    this.#stale = new AbortController();
    this.#source = this.#view.state.doc.toString();
    this.#onRevision({ source: this.#source, signal: this.#stale.signal });
  }

  /** Asks about the current source. It gives null if that changes first, or if the compiler fails, which the picture reports. */
  #ask(name, details) {
    const request = { [name]: { source: this.#source, ...details } };
    return this.#language.ask(request, this.#stale.signal).catch(() => null);
  }
}
