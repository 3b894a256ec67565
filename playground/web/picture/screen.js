// Keeps the canvas up to date. It draws a frame whenever something has changed, and sharpens a picture that is at rest.

import { Remote } from "../compiler/remote.js";
import { byId, setText } from "../dom.js";

/** The most pixels that are drawn along one of CSS. */
const MOST_DENSITY = 2;

/** How many milliseconds a picture must rest before it is sharpened. */
const REST = 200;

export class Screen {
  #canvas = byId("canvas");
  #painter;
  /** Sharpens on the CPU, which may take long. It is stopped as soon as its picture is not wanted. */
  #sharpener;
  #host;
  #scene = null;
  #otherScene = new AbortController();
  #otherFrame = new AbortController();
  #isStale = false;
  #isRunning = false;

  /** `host` has `inputs(scene)` for a frame, `isMoving(scene)`, and `report(error)`, which gets null after a good frame. */
  constructor(module, host) {
    this.#painter = new Remote(module);
    this.#sharpener = new Remote(module, 0);
    this.#host = host;
    new ResizeObserver(() => this.redraw()).observe(byId("stage"));
  }

  /** Draws this scene from now on. The last picture stays until there is a new one. */
  show(scene) {
    this.#scene = scene;
    this.#otherScene.abort();
    this.#otherScene = new AbortController();
    this.redraw();
  }

  clear() {
    this.show(null);
    this.#canvas.width = 0;
    setText(byId("drawn"), "");
    setText(byId("reason"), "");
  }

  redraw() {
    this.#isStale = true;
    this.#otherFrame.abort();
    if (!this.#isRunning) this.#run();
  }

  async #run() {
    this.#isRunning = true;
    let job, frame;
    while (this.#isStale && this.#scene) {
      const [scene, { signal }] = [this.#scene, this.#otherScene];
      this.#isStale = false;
      job = { source: scene.source, shader: scene.shader, size: this.#size(scene), ...this.#host.inputs(scene) };
      frame = await this.#draw(this.#painter, job, signal);
      if (frame && !this.#isStale && this.#host.isMoving(scene)) {
        await new Promise(requestAnimationFrame);
        this.#isStale = true;
      }
    }
    this.#isRunning = false;
    if (frame && !this.#isStale) this.#sharpen(job, frame);
  }

  async #sharpen(job, frame) {
    const { signal } = (this.#otherFrame = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, REST));
    const { reason } = frame;
    while (frame && frame.scale < 1) {
      const scale = frame.isOnGpu || frame.scale > 0.25 ? 1 : 3 * frame.scale;
      const [remote, isCpuOnly] = frame.isOnGpu ? [this.#painter, false] : [this.#sharpener, true];
      frame = await this.#draw(remote, { ...job, scale, isCpuOnly }, signal, reason);
    }
  }

  /** The size of the sharpest picture. A shader that knows nothing of its shape gets a square. */
  #size({ usesShape }) {
    const { clientWidth: width, clientHeight: height } = byId("stage");
    const side = Math.min(width, height);
    const density = Math.min(devicePixelRatio, MOST_DENSITY);
    return (usesShape ? [width, height] : [side, side]).map((length) => Math.round(length * density));
  }

  /** Draws a frame and shows it. It gives nothing if that fails, or if the frame is no longer wanted. */
  async #draw(remote, job, signal, reason) {
    const [canvas, scene] = [this.#canvas, this.#scene];
    try {
      const { bitmap, ...frame } = await remote.ask({ paint: job }, signal);
      [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      canvas.getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
      canvas.classList.toggle("square", !scene.usesShape);
      setText(byId("drawn"), `${frame.isOnGpu ? "WebGPU" : "CPU"} · ${canvas.width}×${canvas.height}`);
      const why = frame.reason ?? reason;
      setText(byId("reason"), why ? `The CPU draws this. ${why}` : "");
      this.#host.report(null);
      // `tests/measure.cjs` listens for this.
      canvas.dispatchEvent(new CustomEvent("drawn", { detail: { source: job.source, ...frame } }));
      return frame;
    } catch (error) {
      if (!signal.aborted) this.#host.report(error);
    }
  }
}
