// Draws a fragment shader with WebGPU. It runs in a worker. `src/picture/webgpu.rs` describes each pipeline.

const FORMAT = "rgba8unorm";

/** A triangle that covers the picture, with coordinates from 0 at the top left to 1. */
const COVER = `
  struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
  @vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 2u), f32(index & 1u) * 2);
    return Corner(vec4f(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1), uv);
  }`;

/** The features that a shader may need, which are taken if the adapter has them. */
const FEATURES = ["shader-f16", "subgroups"];

/** Says why WebGPU cannot draw a shader, which the CPU may still do. */
export class Unfit extends Error {}

export class Gpu {
  #device;
  #canvas = new OffscreenCanvas(1, 1);
  #context;
  #cover;
  #sampler;
  isLost = false;

  /** Gives null if the browser has no WebGPU. */
  static async open() {
    try {
      const adapter = await navigator.gpu?.requestAdapter();
      const requiredFeatures = FEATURES.filter((name) => adapter?.features.has(name));
      return adapter ? new Gpu(await adapter.requestDevice({ requiredFeatures })) : null;
    } catch {
      return null;
    }
  }

  constructor(device) {
    this.#device = device;
    this.#context = this.#canvas.getContext("webgpu");
    this.#context.configure({ device, format: FORMAT, alphaMode: "opaque" });
    this.#cover = device.createShaderModule({ code: COVER });
    const [filter, wrap] = ["linear", "repeat"];
    this.#sampler = device.createSampler({ magFilter: filter, minFilter: filter, addressModeU: wrap, addressModeV: wrap });
    device.lost.then(() => (this.isLost = true));
  }

  /** Has the driver compile a shader. */
  prepare({ code, entryPoint, entries, alarm }) {
    const device = this.#device;
    const all = [...entries, [0, alarm, { buffer: { type: "storage", size: 4 } }]];
    return this.#checked(async () => {
      const groups = Array.from({ length: Math.max(...all.map(([group]) => group)) + 1 }, () => []);
      for (const [group, binding, bound] of all) {
        groups[group].push({ binding, visibility: GPUShaderStage.FRAGMENT, ...bound });
      }
      const bindGroupLayouts = groups.map((entries) => device.createBindGroupLayout({ entries }));
      const pipeline = await device.createRenderPipelineAsync({
        layout: device.createPipelineLayout({ bindGroupLayouts }),
        vertex: { module: this.#cover },
        fragment: { module: device.createShaderModule({ code }), entryPoint, targets: [{ format: FORMAT }] },
      });
      return { pipeline, bindGroupLayouts, entries: all };
    });
  }

  /** Gives the picture as a bitmap. `bytes` holds the contents of the buffers, in the order of their entries. */
  draw({ pipeline, bindGroupLayouts, entries }, size, bytes, images) {
    const device = this.#device;
    const made = [];
    const drawn = this.#checked(async () => {
      const groups = bindGroupLayouts.map(() => []);
      let taken = 0;
      for (const [group, binding, { buffer, texture }] of entries) {
        let resource = this.#sampler;
        if (buffer) {
          made.push(this.#buffer(buffer, bytes.subarray(taken, (taken += buffer.size))));
          resource = { buffer: made.at(-1) };
        } else if (texture) {
          made.push(this.#texture(images.get(texture.name)));
          resource = made.at(-1).createView();
        }
        groups[group].push({ binding, resource });
      }
      const alarm = made.at(-1);
      const readable = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
      made.push(readable);

      [this.#canvas.width, this.#canvas.height] = size;
      const view = this.#context.getCurrentTexture().createView();
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
      pass.setPipeline(pipeline);
      for (const [index, layout] of bindGroupLayouts.entries()) {
        pass.setBindGroup(index, device.createBindGroup({ layout, entries: groups[index] }));
      }
      pass.draw(3);
      pass.end();
      encoder.copyBufferToBuffer(alarm, 0, readable, 0, 4);
      device.queue.submit([encoder.finish()]);
      const bitmap = this.#canvas.transferToImageBitmap();

      await readable.mapAsync(GPUMapMode.READ);
      if (new Uint32Array(readable.getMappedRange())[0] === 0) return bitmap;
      bitmap.close();
      throw new Error("A loop takes too many turns for a GPU, which cannot be stopped.");
    });
    return drawn.finally(() => made.forEach((one) => one.destroy()));
  }

  #buffer({ type, size }, contents) {
    const usage = type === "uniform" ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    const buffer = this.#device.createBuffer({ size: 4 * Math.ceil(size / 4), usage, mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(contents);
    buffer.unmap();
    return buffer;
  }

  #texture({ width, height, data }) {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = this.#device.createTexture({ size: [width, height], format: FORMAT, usage });
    this.#device.queue.writeTexture({ texture }, data, { bytesPerRow: 4 * width }, [width, height]);
    return texture;
  }

  /** Runs `work`, and throws `Unfit` for its first error. WebGPU reports most errors apart from the call that has them. */
  async #checked(work) {
    this.#device.pushErrorScope("validation");
    const [outcome, scope] = await Promise.allSettled([work(), this.#device.popErrorScope()]);
    const error = scope.value ?? outcome.reason;
    if (error) throw new Unfit(error.message);
    return outcome.value;
  }
}
