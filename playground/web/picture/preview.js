// Turns each revision of the source into a scene for the screen, with its controls. A broken one leaves the last scene.

import { Refusal } from "../compiler/wasm.js";
import { byId, setText } from "../dom.js";
import { Controls } from "./controls.js";
import { Clock, Mouse } from "./motion.js";
import { Screen } from "./screen.js";

/** After how many milliseconds the page says that the compiler is still at work. */
const SLOW = 600;

export class Preview {
  #language;
  #screen;
  #controls;
  #clock;
  #revision;
  #scene = null;
  /** The shader that the user has chosen to draw. */
  #wanted = null;
  /** Why the latest revision gave no scene, and why the latest frame gave no picture. */
  #notices = { source: "", frame: "" };
  /** The latest source that had no error. */
  soundSource = "";

  /** `onValues` is called when a control has been moved. */
  constructor(module, language, onValues) {
    const redraw = () => this.#screen.redraw();
    const mouse = new Mouse(() => this.#scene?.usesMouse && redraw());
    this.#language = language;
    this.#clock = new Clock(redraw);
    this.#controls = new Controls(() => {
      redraw();
      onValues();
    });
    this.#screen = new Screen(module, {
      inputs: (scene) => ({
        time: this.#clock.read(),
        mouse: mouse.place,
        values: this.#controls.values,
        images: this.#controls.images(scene.textures),
        isCpuOnly: byId("device").value === "cpu",
      }),
      isMoving: (scene) => scene.usesTime && !this.#clock.isPaused,
      report: (error) => this.#notify({ frame: error?.message ?? "" }),
    });
    byId("device").onchange = redraw;
    byId("shader").onchange = () => {
      this.#wanted = byId("shader").value;
      this.update(this.#revision);
    };
  }

  /** Starts afresh for another piece of work, whose controls keep their numbers in the map `values`. */
  open(values) {
    [this.#scene, this.#wanted, this.soundSource] = [null, null, ""];
    this.#screen.clear();
    this.#controls.open(values);
    this.#clock.set(0);
    this.#clock.setVisible(false);
    this.#listShaders([]);
    this.#notify({ source: "", frame: "" });
  }

  async update(revision) {
    const { source, signal } = (this.#revision = revision);
    const timer = setTimeout(() => this.#notify({ source: "Compiling…" }), SLOW);
    try {
      const answer = await this.#language.ask({ describe: { source, shader: this.#wanted } }, signal);
      this.soundSource = source;
      this.#listShaders(answer.shaders, answer.shader);
      if (answer.obstacle) return this.#notify({ source: answer.obstacle });
      this.#notify({ source: "", frame: "" });
      this.#show({ source, shader: answer.shader, ...answer.scene });
    } catch (error) {
      if (signal.aborted) return;
      const mistake = `The source has an error${this.#scene ? ", so this is the last picture that worked" : ""}.`;
      this.#notify({ source: error instanceof Refusal ? mistake : error.message });
    } finally {
      clearTimeout(timer);
    }
  }

  #show(scene) {
    this.#scene = scene;
    this.#controls.show(scene);
    this.#clock.setVisible(scene.usesTime);
    byId("canvas").classList.toggle("interactive", scene.usesMouse);
    this.#screen.show(scene);
  }

  #listShaders(names, chosen) {
    byId("shader").replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
    byId("shader").hidden = names.length < 2;
  }

  #notify(notices) {
    const { source, frame } = Object.assign(this.#notices, notices);
    // A diagnostic takes several lines, which would hide the picture.
    const [first, ...rest] = (source || frame).split("\n");
    setText(byId("notice"), first);
    setText(byId("diagnostic"), rest.join("\n"));
  }
}
