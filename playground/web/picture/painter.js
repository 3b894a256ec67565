// Draws frames in a worker: with WebGPU if that can, and otherwise with the compiler's evaluator.

import { Refusal } from "../compiler/wasm.js";
import { Pace, scaled } from "./pace.js";
import { Gpu, Unfit } from "./webgpu.js";

/** The coarsest scale for each device. */
const LEAST = { gpu: 1 / 4, cpu: 1 / 48 };

export class Painter {
  #compiler;
  #gpu;
  #gpuPace = new Pace(LEAST.gpu, 1);
  #cpuPace = new Pace(LEAST.cpu, 1 / 8);
  /** What is known of the shader that was last drawn. */
  #scene;

  constructor(compiler) {
    this.#compiler = compiler;
  }

  /**
   * Draws `shader` of `source`. With no `scale`, it draws as finely as it quickly can.
   *
   * It gives the `bitmap`, its `scale`, `isOnGpu`, the `reason` if WebGPU could not draw it, and the milliseconds
   * that the driver took `preparing` the shader and that the device took `drawing`.
   */
  async paint(job) {
    const { source, shader, isCpuOnly } = job;
    if (this.#scene?.source !== source || this.#scene.shader !== shader) this.#scene = { source, shader };
    const scene = this.#scene;
    if (!isCpuOnly && !scene.reason) {
      try {
        return await this.#onGpu(scene, job);
      } catch (error) {
        if (!(error instanceof Unfit || error instanceof Refusal)) throw error;
        scene.reason = error.message;
      }
    }
    return { ...(await this.#onCpu(scene, job)), reason: isCpuOnly ? undefined : scene.reason };
  }

  async #onGpu(scene, job) {
    const { source, shader } = scene;
    if (this.#gpu === undefined || this.#gpu?.isLost) this.#gpu = await Gpu.open();
    const gpu = this.#gpu;
    if (!gpu) throw new Unfit("This browser has no WebGPU.");
    const isNew = scene.gpu !== gpu;
    let preparing = 0;
    if (isNew) {
      const pipeline = this.#compiler.ask({ pipeline: { source, shader } });
      const start = performance.now();
      Object.assign(scene, { prepared: await gpu.prepare(pipeline), gpu });
      preparing = performance.now() - start;
    }
    const scale = job.scale ?? this.#gpuPace.scale;
    const frame = frameOf(job, scale);
    const bytes = this.#compiler.askForBytes({ buffers: { source, shader, frame } });
    const start = performance.now();
    const bitmap = await gpu.draw(scene.prepared, frame.size, bytes, job.images);
    const drawing = performance.now() - start;
    // Some drivers go on compiling in the first draw, so its time says little.
    if (!isNew && !job.scale) this.#gpuPace.learn(drawing);
    return { bitmap, scale, isOnGpu: true, preparing, drawing };
  }

  async #onCpu(scene, job) {
    const { source, shader } = scene;
    const texels = [...job.images.values()].map((image) => image.data);
    const shade = (scale) => {
      const [frame, start] = [frameOf(job, scale), performance.now()];
      const pixels = this.#compiler.askForBytes({ shade: { source, shader, frame } }, texels);
      return { image: new ImageData(new Uint8ClampedArray(pixels.buffer), ...frame.size), drawing: performance.now() - start };
    };
    const pace = this.#cpuPace;
    if (!job.scale && !scene.isProbed) {
      // A new shader may take any time, so its coarsest picture comes first.
      pace.restrain(shade(LEAST.cpu).drawing);
      scene.isProbed = true;
    }
    const scale = job.scale ?? pace.scale;
    const { image, drawing } = shade(scale);
    if (!job.scale) pace.learn(drawing);
    return { bitmap: await createImageBitmap(image), scale, isOnGpu: false, preparing: 0, drawing };
  }
}

/** The `Frame` of `src/picture/mod.rs`. */
function frameOf({ size, time, mouse, values, images }, scale) {
  const textures = [...images].map(([name, { width, height }]) => [name, [width, height]]);
  return { size: scaled(size, scale), time, mouse, values: Object.fromEntries(values), textures };
}
