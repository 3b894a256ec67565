// Tests the playground in Chromium. `cargo xtask playground test` runs this with the site's folder, and perhaps `--short`.

const assert = require("node:assert");
const { after, test } = require("node:test");
const { launch } = require("../../xtask/web/chromium.cjs");
const { Playground } = require("./page.cjs");

const [site, flag] = process.argv.slice(2);
const FILES = flag === "--short" ? ["short"] : ["short", "picture", "editor", "work", "access"];

/** A browser for each device. The one for the CPU has no WebGPU at all. */
const browsers = new Map();

/** Each scenario has a `name`, a function `run`, and perhaps the `devices` to run on and the `options` of its context. */
for (const { name, run, devices = ["WebGPU"], options } of FILES.flatMap((file) => require(`./${file}.cjs`))) {
  for (const device of devices) {
    test(`${name} (${device})`, async () => {
      if (!browsers.has(device)) browsers.set(device, await launch(site, { hasWebGpu: device === "WebGPU" }));
      const visit = async (page, address) => {
        const requested = [];
        page.context().on("request", (request) => requested.push(request.url()));
        await run(await Playground.open(page, address, device));
        assert.deepEqual(requested.filter((url) => !url.startsWith(address)), [], "the page has used another host");
      };
      const permissions = ["clipboard-read", "clipboard-write"];
      await browsers.get(device).visit(visit, { viewport: { width: 1100, height: 700 }, permissions, ...options });
    });
  }
}

after(() => Promise.all([...browsers.values()].map((browser) => browser.close())));
