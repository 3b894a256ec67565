// Holds each report that Chromium gives to the native one. `cargo xtask wasm` runs this with the site's folder.

const assert = require("node:assert");
const { join } = require("node:path");
const { visit } = require("../../xtask/web/chromium.cjs");

const site = process.argv[2];
const native = require(join(site, "native.json"));

/** Runs in the browser. It gives a function from an index to that subject's report. */
async function reporter(address) {
  let starts = 0;
  const start = async () => {
    const module = await import(`${address}reports.js?${starts++}`);
    await module.default();
    return module.Subjects.of(await (await fetch(`${address}files.json`)).text());
  };
  let subjects = await start();
  return async (index) => {
    try {
      return subjects.report(index);
    } catch (error) {
      // A trap leaves an instance unusable.
      subjects = await start();
      return `trapped: ${error}`;
    }
  };
}

visit(site, async (page, address) => {
  await page.goto(address);
  // A worker has a smaller stack than a page.
  const [worker] = await Promise.all([
    page.waitForEvent("worker"),
    page.evaluate(() => void (self.worker = new Worker(URL.createObjectURL(new Blob([""]))))),
  ]);
  const report = await worker.evaluateHandle(reporter, address);
  let wrong = 0;
  for (const [index, [name, theirs]] of native.entries()) {
    const ours = await report.evaluate((report, index) => report(index), index);
    if (ours === theirs) continue;
    let at = 0;
    while (ours[at] === theirs[at]) at++;
    const around = (text) => JSON.stringify(text.slice(Math.max(0, at - 60), at + 100));
    console.error(`${name}\n  native:  ${around(theirs)}\n  browser: ${around(ours)}`);
    wrong++;
  }
  assert.equal(wrong, 0, `${wrong} of ${native.length} reports differ`);
  const lines = native.flatMap(([, text]) => text.split("\n"));
  const programs = lines.filter((line) => line.startsWith("program ")).length;
  assert(programs > 0);
  console.log(`all ${native.length} reports agree, with ${programs} compiled programs among them`);
});
