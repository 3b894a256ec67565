// Asks a worker one thing at a time. A worker that crashes, or stays busy with a request that nobody waits for, is replaced.

import { Refusal } from "./wasm.js";

/** How many milliseconds a request may have run before it is cheaper to start another worker than to wait. */
const PATIENCE = 1000;

export class Remote {
  #module;
  #patience;
  #worker = null;
  #waiting = [];
  #running = null;

  constructor(module, patience = PATIENCE) {
    this.#module = module;
    this.#patience = patience;
  }

  /** Gives the answer to a request. It rejects at once when `signal` aborts. */
  ask(request, signal) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abandon = () => {
        reject(signal.reason);
        this.#abandon(job);
      };
      const job = { request, resolve, reject, release: () => signal.removeEventListener("abort", abandon) };
      signal.addEventListener("abort", abandon);
      this.#waiting.push(job);
      this.#next();
    });
  }

  #abandon(job) {
    this.#waiting = this.#waiting.filter((other) => other !== job);
    if (job !== this.#running) return;
    const left = job.started + this.#patience - performance.now();
    job.timer = setTimeout(() => this.#finish({ crash: "it was stopped" }), left);
  }

  #next() {
    if (this.#running || this.#waiting.length === 0) return;
    if (!this.#worker) {
      this.#worker = new Worker("worker.js", { type: "module" });
      this.#worker.onmessage = ({ data }) => this.#finish(data);
      this.#worker.onerror = ({ message }) => this.#finish({ crash: message ?? "its worker cannot start" });
      this.#worker.postMessage(this.#module);
    }
    this.#running = Object.assign(this.#waiting.shift(), { started: performance.now() });
    this.#worker.postMessage(this.#running.request);
  }

  #finish({ value, refusal, crash }) {
    const job = this.#running;
    this.#running = null;
    clearTimeout(job?.timer);
    job?.release();
    if (crash !== undefined) {
      Object.assign(this.#worker, { onmessage: null, onerror: null }).terminate();
      this.#worker = null;
      job?.reject(new Error(`The compiler has failed: ${crash}`));
    } else if (refusal !== undefined) {
      job.reject(new Refusal(refusal));
    } else {
      job.resolve(value);
    }
    this.#next();
  }
}
