// Opens a folder's pages in headless Chromium, with WebGPU on its software driver, SwiftShader.

const assert = require("node:assert");
const { chromium } = require("playwright-core");
const { serve } = require("./serve.cjs");

const WITH_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  // A canvas reaches the screenshot only if the compositor is on the same driver.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

const WITHOUT_WEBGPU = ["--disable-gpu"];

/** What Chromium logs when a page asks for WebGPU and there is none. */
const NO_ADAPTER = /No available adapters/;

/**
 * Serves `folder`, and starts Chromium. It gives `visit` and `close`.
 *
 * `visit(test, options)` calls `test` with a page of a new profile, and the folder's address. The options are
 * Playwright's for a context. It fails if a page throws, or logs an error or a warning, which is how WebGPU
 * reports a mistake.
 */
async function launch(folder, { hasWebGpu = true } = {}) {
  const args = [...(hasWebGpu ? WITH_WEBGPU : WITHOUT_WEBGPU), "--disable-quic"];
  const browser = await chromium.launch({ executablePath: process.env.CLSL_CHROMIUM, args });
  const { server, address } = await serve(folder);

  async function visit(test, options) {
    const complaints = [];
    const complain = (text) => {
      if (!hasWebGpu && NO_ADAPTER.test(text)) return;
      console.error(`the page says: ${text}`);
      complaints.push(text);
    };
    const context = await browser.newContext(options);
    context.setDefaultTimeout(120_000);
    context.on("weberror", (one) => complain(one.error().message));
    context.on("console", (one) => ["error", "warning"].includes(one.type()) && complain(one.text()));
    try {
      await test(await context.newPage(), address);
      assert.equal(complaints.length, 0, "the page has complained");
    } finally {
      await context.close();
    }
  }

  async function close() {
    await browser.close();
    server.close();
  }

  return { visit, close };
}

/** Makes one visit to `folder`, with WebGPU. */
async function visit(folder, test, options) {
  const browser = await launch(folder);
  await browser.visit(test, options).finally(browser.close);
}

module.exports = { launch, visit };
