// Checks the source after each edit. It underlines and lists the problems, offers their fixes, and colours the names.

import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, keymap } from "@codemirror/view";
import { byId, element } from "../dom.js";
import { withCode } from "./markdown.js";

/** How many milliseconds the source must rest before it is checked, so that half a word is not an error. */
const DELAY = 200;

const setNames = StateEffect.define();

const names = StateField.define({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((one) => one.is(setNames))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

class Checker {
  #view;
  #ask;
  #timer;
  #problems = [];
  /** The edits since the check, which move the places of its problems and fixes. */
  #since = null;

  constructor(view, ask) {
    this.#view = view;
    this.#ask = ask;
    byId("problems").replaceChildren();
    this.#timer = setTimeout(() => this.#check());
  }

  update({ docChanged, changes }) {
    if (!docChanged) return;
    this.#since = this.#since?.composeDesc(changes.desc);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), DELAY);
  }

  destroy() {
    clearTimeout(this.#timer);
  }

  /** Applies the first fix of the problem nearest the cursor that has one. */
  fixNearest() {
    const { head } = this.#view.state.selection.main;
    const distance = ({ from, to }) => Math.max(from - head, head - to, 0);
    const fixable = this.#problems.filter((problem) => problem.fixes.length > 0);
    const [nearest] = fixable.sort((one, other) => distance(one) - distance(other));
    if (nearest) this.#apply(nearest.fixes[0]);
    return true;
  }

  async #check() {
    const checked = await this.#ask("check");
    if (!checked) return;
    const view = this.#view;
    this.#problems = checked.problems;
    this.#since = view.state.changes().desc;
    const marks = checked.names.map(([kind, from, to]) => Decoration.mark({ class: `name-${kind}` }).range(from, to));
    const diagnostics = this.#problems.map((problem) => ({
      ...problem,
      renderMessage: () => element("span", {}, ...withCode(problem.message)),
      actions: problem.fixes.map((fix) => ({ name: fix.title, apply: () => this.#apply(fix) })),
    }));
    view.dispatch(setDiagnostics(view.state, diagnostics), { effects: setNames.of(Decoration.set(marks, true)) });
    const listed = this.#problems.filter((problem) => problem.severity !== "hint");
    byId("problems").replaceChildren(...listed.map((problem) => this.#row(problem)));
  }

  #row({ from, severity, message, fixes }) {
    const line = this.#view.state.doc.lineAt(from);
    const go = () => {
      this.#view.dispatch({ selection: { anchor: this.#since.mapPos(from) }, scrollIntoView: true });
      this.#view.focus();
    };
    const place = `${line.number}:${from - line.from + 1}`;
    const button = (fix) => element("button", { className: "fix", onclick: () => this.#apply(fix) }, "Fix: ", ...withCode(fix.title));
    return element(
      "li",
      { className: severity },
      element("button", { className: "place", ariaLabel: `Go to the ${severity} at ${place}`, onclick: go }, place),
      element("div", {}, element("p", {}, ...withCode(message)), ...fixes.map(button)),
    );
  }

  #apply({ changes }) {
    const since = this.#since;
    // The text that the fix was made for is gone, and the next check will say what is wrong now.
    if (changes.some(({ from, to }) => since.touchesRange(from, to))) return;
    const moved = changes.map(({ from, to, insert }) => ({ from: since.mapPos(from), to: since.mapPos(to), insert }));
    this.#view.dispatch({ changes: moved, userEvent: "fix" });
    this.#view.focus();
  }
}

export function checking(ask) {
  const plugin = ViewPlugin.define((view) => new Checker(view, ask));
  return [names, plugin, keymap.of([{ key: "Mod-.", run: (view) => view.plugin(plugin).fixNearest() }])];
}
