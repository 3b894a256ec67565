// Prints the size of the site, and the time from a keystroke to the picture. `cargo xtask playground measure` runs this.

const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { brotliCompressSync, gzipSync } = require("node:zlib");
const { launch } = require("../../xtask/web/chromium.cjs");
const { Playground } = require("./page.cjs");

const site = process.argv[2];
const KEYSTROKES = 30;

/** How many milliseconds pass between a picture and the next keystroke. */
const PAUSE = 300;

function sizes() {
  const row = (name) => {
    const bytes = readFileSync(join(site, name));
    return [name, { bytes: bytes.length, gzip: gzipSync(bytes, { level: 9 }).length, brotli: brotliCompressSync(bytes).length }];
  };
  console.table(Object.fromEntries(readdirSync(site).map(row)));
}

/** Runs in the page. It times the next key, from its event until the canvas has the picture of a source that has `text`. */
function timeNextKey(text) {
  const canvas = document.getElementById("canvas");
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true, capture: true });
  const timed = new Promise((resolve) => {
    canvas.addEventListener("drawn", function listen({ detail: { source, preparing, drawing } }) {
      if (!source.includes(text)) return;
      canvas.removeEventListener("drawn", listen);
      const sample = { total: performance.now() - pressed, preparing, drawing, size: `${canvas.width}x${canvas.height}` };
      // SwiftShader makes its machine code in the first draw. A second shows what the drawing alone takes.
      setTimeout(() => {
        canvas.addEventListener("drawn", ({ detail }) => resolve({ ...sample, again: detail.drawing }), { once: true });
        document.getElementById("device").dispatchEvent(new Event("change"));
      }, 60);
    });
  });
  return { timed };
}

/** Types more digits of the planet's radius. Each source is new, so that no cache has its shader. */
async function keystrokes(playground) {
  const { page } = playground;
  await playground.menu.selectOption({ label: "planet (examples/quickstart.rs)" });
  await playground.shows("#drawn", new RegExp(`^${playground.device}`));
  const radius = await page.locator("#editor .tok-number").first().textContent();
  await playground.editor.press("ControlOrMeta+Home");
  const column = (await page.locator("#editor .cm-line").first().textContent()).indexOf(radius) + radius.length;
  for (let at = 0; at < column; at++) await page.keyboard.press("ArrowRight");
  const samples = [];
  for (let number = radius; samples.length < KEYSTROKES; ) {
    // A float holds few digits, so after each third the number starts again.
    const isFull = samples.length % 3 === 0 && samples.length > 0;
    if (isFull) {
      for (const key of Array(3).fill("Shift+ArrowLeft")) await page.keyboard.press(key);
      number = radius;
    }
    const digit = String(samples.length % 3 === 0 ? samples.length / 3 : 1 + (samples.length % 3));
    number += digit;
    await page.waitForTimeout(PAUSE);
    const handle = await page.evaluateHandle(timeNextKey, ` ${number} `);
    await page.keyboard.press(digit);
    samples.push(await handle.evaluate(({ timed }) => timed));
  }
  return samples;
}

function report(device, samples) {
  const row = (time) => {
    const sorted = samples.map(time).sort((one, other) => one - other);
    return { median: Math.round(sorted[sorted.length >> 1]), slowest: Math.round(sorted.at(-1)) };
  };
  console.log(`${device}: milliseconds, of ${samples.length} keystrokes; the last picture was ${samples.at(-1).size}`);
  const driver = {
    "the driver makes the pipeline": row(({ preparing }) => preparing),
    "a second draw, with nothing left to compile": row(({ again }) => again),
    "all but the pipeline": row(({ total, preparing }) => total - preparing),
    "the same, with the second draw for the first": row(({ total, preparing, drawing, again }) => total - preparing - drawing + again),
  };
  console.table({
    "from the key to the picture": row(({ total }) => total),
    "the page and the compiler": row(({ total, preparing, drawing }) => total - preparing - drawing),
    "the draw": row(({ drawing }) => drawing),
    ...(device === "WebGPU" ? driver : {}),
  });
}

(async () => {
  sizes();
  for (const device of ["WebGPU", "CPU"]) {
    const browser = await launch(site, { hasWebGpu: device === "WebGPU" });
    const visit = async (page, address) => report(device, await keystrokes(await Playground.open(page, address, device)));
    await browser.visit(visit, { viewport: { width: 1280, height: 800 } }).finally(browser.close);
  }
})();
