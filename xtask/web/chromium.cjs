// Opens a folder's pages in headless Chromium, with WebGPU on its software driver, SwiftShader.

const assert = require("node:assert");
const { chromium } = require("playwright-core");
const { serve } = require("./serve.cjs");

const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  // A canvas reaches the screenshot only if the compositor is on the same driver.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--disable-quic",
];

/**
 * Serves `folder`, and calls `test` with a new page and the folder's address.
 * It fails if the page throws, or logs an error or a warning, which is how WebGPU reports a mistake.
 */
async function visit(folder, test) {
  const browser = await chromium.launch({ executablePath: process.env.CLSL_CHROMIUM, args: FLAGS });
  const { server, address } = await serve(folder);
  const complaints = [];
  const complain = (text) => {
    console.error(`the page says: ${text}`);
    complaints.push(text);
  };
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => complain(error.message));
    page.on("console", (one) => ["error", "warning"].includes(one.type()) && complain(one.text()));
    await test(page, address);
    assert.equal(complaints.length, 0, "the page has complained");
  } finally {
    await browser.close();
    server.close();
  }
}

module.exports = { visit };
