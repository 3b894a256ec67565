// The time and the mouse that a shader is given, with the buttons and the keys that set them.

import { byId, setText } from "../dom.js";

/** How far an arrow key moves the mouse, where the picture is 1 across. */
const STEP = 1 / 32;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Clock {
  isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** The seconds that the clock showed at the moment `#since`. */
  #seconds = 0;
  #since = performance.now();

  constructor(onChange) {
    const label = () => setText(byId("pause"), this.isPaused ? "Play" : "Pause");
    label();
    byId("pause").onclick = () => {
      this.set(this.read());
      this.isPaused = !this.isPaused;
      label();
      onChange();
    };
    byId("rewind").onclick = () => {
      this.set(0);
      onChange();
    };
  }

  set(seconds) {
    this.#seconds = seconds;
    this.#since = performance.now();
  }

  /** Gives the seconds, and shows them. */
  read() {
    const seconds = this.#seconds + (this.isPaused ? 0 : (performance.now() - this.#since) / 1000);
    setText(byId("clock"), `${seconds.toFixed(1)} s`);
    return seconds;
  }

  /** Only a shader that takes the time has the clock's buttons. */
  setVisible(isVisible) {
    for (const id of ["pause", "rewind", "clock"]) byId(id).hidden = !isVisible;
  }
}

export class Mouse {
  /** From 0 at the top left of the picture to 1. */
  place = [0.5, 0.5];

  constructor(onChange) {
    const canvas = byId("canvas");
    const move = (place) => {
      this.place = place.map((along) => Math.max(0, Math.min(1, along)));
      onChange();
    };
    canvas.onpointerdown = canvas.onpointermove = ({ offsetX, offsetY }) => {
      move([offsetX / canvas.clientWidth, offsetY / canvas.clientHeight]);
    };
    canvas.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      move(this.place.map((along, axis) => along + STEP * arrow[axis]));
    };
  }
}
