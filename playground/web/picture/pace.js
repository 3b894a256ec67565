// Chooses how finely to draw, so that a frame comes soon on any device. A scale of 1 is every pixel of the picture.

/** How many milliseconds a frame should take. */
const BUDGET = 30;

/** The size of a picture that is drawn at a scale. */
export const scaled = (size, scale) => size.map((length) => Math.max(2, Math.round(length * scale)));

export class Pace {
  #least;
  scale;

  constructor(least, scale) {
    this.#least = least;
    this.scale = scale;
  }

  /** Takes the time of a frame at the least scale. So short a time is rough, so it only rules out a scale that is far too fine. */
  restrain(milliseconds) {
    const room = (8 * BUDGET) / milliseconds;
    this.scale = Math.min(this.scale, this.#least * Math.sqrt(Math.max(1, room)));
  }

  /** Takes the time of a frame at the current scale. One near the budget changes nothing, so the picture does not flicker. */
  learn(milliseconds) {
    const room = BUDGET / Math.max(milliseconds, 0.2);
    if (room > 0.6 && room < 1.5) return;
    this.scale = Math.max(this.#least, Math.min(1, this.scale * Math.sqrt(room)));
  }
}
