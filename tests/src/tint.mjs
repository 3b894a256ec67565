// Has Dawn check WGSL. Each line of input is a module's text as a JSON string, and each line of output
// is the complaint as one, which is empty if there is none.

import { createInterface } from "node:readline";
import { create, globals } from "webgpu";

Object.assign(globalThis, globals);
// The null back end needs no driver. Dawn stops when this object is collected.
globalThis.gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });

for await (const line of createInterface({ input: process.stdin })) {
  device.pushErrorScope("validation");
  device.createShaderModule({ code: JSON.parse(line) });
  const error = await device.popErrorScope();
  console.log(JSON.stringify(error?.message ?? ""));
}
process.exit(0);
