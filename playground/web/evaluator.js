// The line that evaluates a form. It has a worker of its own, so a form that never ends holds nothing else up.

import { Remote } from "./compiler/remote.js";
import { byId } from "./dom.js";

/** `soundSource` gives the source whose definitions a form may use. */
export function startEvaluator(module, soundSource) {
  const [input, output] = [byId("form"), byId("values")];
  const remote = new Remote(module);
  const show = (className, textContent) => Object.assign(output, { className, textContent });
  const history = [];
  let recalled = 0;
  let running = new AbortController();

  byId("evaluator").onsubmit = async (event) => {
    event.preventDefault();
    const form = input.value.trim() || input.placeholder;
    if (history.at(-1) !== form) history.push(form);
    recalled = history.length - 1;
    running.abort();
    const { signal } = (running = new AbortController());
    show("aside", "Running…");
    try {
      show("", await remote.ask({ evaluate: { source: soundSource(), form } }, signal));
    } catch (error) {
      if (!signal.aborted) show("error", error.message);
    }
  };

  input.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Escape") {
      running.abort();
      show("", "");
    } else if (step) {
      event.preventDefault();
      recalled = Math.max(0, Math.min(history.length, recalled + step));
      input.value = history[recalled] ?? "";
    }
  };
}
