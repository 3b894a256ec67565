// A worker with a compiler of its own. Its first message is the WebAssembly module, and each later one is a request.

import { Painter } from "../picture/painter.js";
import { Compiler, Refusal } from "./wasm.js";

self.onmessage = ({ data: module }) => {
  const ready = Compiler.start(module).then((compiler) => ({ compiler, painter: new Painter(compiler) }));
  self.onmessage = async ({ data: request }) => {
    try {
      const { compiler, painter } = await ready;
      if (request.paint) {
        const value = await painter.paint(request.paint);
        self.postMessage({ value }, [value.bitmap]);
      } else {
        self.postMessage({ value: compiler.ask(request) });
      }
    } catch (error) {
      self.postMessage(error instanceof Refusal ? { refusal: error.message } : { crash: String(error) });
    }
  };
};
