// Starts the page, and joins its parts.

import { Remote } from "./compiler/remote.js";
import { Compiler } from "./compiler/wasm.js";
import { announce, byId } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { startEvaluator } from "./evaluator.js";
import { Preview } from "./picture/preview.js";
import { Tabs } from "./tabs.js";
import { Shelf } from "./work/shelf.js";

async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response;
}

async function start() {
  const [module, examples] = await Promise.all([
    download("clsl.wasm").then(async (response) => WebAssembly.compile(await response.arrayBuffer())),
    download("examples.json").then((response) => response.json()),
  ]);
  const language = new Remote(module);
  const tabs = new Tabs(language);
  const preview = new Preview(module, language, () => shelf.keepValues());
  const editor = new Editor(await Compiler.start(module), language, (revision) => {
    // The picture asks first, since the worker answers in order.
    preview.update(revision);
    tabs.update(revision);
    shelf.keepSource(revision.source);
  });
  const shelf = new Shelf(examples, (work) => {
    preview.open(work.values);
    editor.open(work.source);
  });
  startEvaluator(module, () => preview.soundSource);
  byId("format").onclick = () => editor.format();
  announce("");
  await shelf.restore();
}

start().catch((error) => announce(`The playground cannot start: ${error.message}`));
