// Uses the playground as a person does, and reads its picture from a screenshot.

const assert = require("node:assert");
const { PNG } = require("pngjs");

/** After how many milliseconds a test stops waiting, so that a failure ends. */
const GIVE_UP = 60_000;

/** Runs `check` until it stops throwing. */
async function eventually(check) {
  for (const end = Date.now() + GIVE_UP; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** A shader that takes `uv` and these uniforms, and has this body. */
const shader = (body, uniforms) => `(define-shader a :fragment ((uv :vec2)${uniforms ? ` &uniform ${uniforms}` : ""}) ${body})`;

class Playground {
  static async open(page, address, device) {
    const playground = Object.assign(new Playground(), { page, address, device });
    playground.editor = page.getByRole("textbox", { name: "Shader source" });
    playground.menu = page.getByRole("combobox", { name: "Examples and drafts" });
    await page.goto(address);
    await page.locator("#menu option").first().waitFor({ state: "attached" });
    return playground;
  }

  /** Opens an address in another tab of the same browser. */
  async openTab(address = this.address) {
    return Playground.open(await this.page.context().newPage(), address, this.device);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  /** Replaces the source, key by key. */
  async type(source) {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("Delete");
    await this.page.keyboard.type(source);
  }

  /** Replaces the source in one edit. */
  async paste(source) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), source);
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("ControlOrMeta+v");
  }

  async share() {
    await this.button("Share").click();
    await this.page.getByRole("textbox", { name: "Link to this shader" }).waitFor();
    return this.clipboard();
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Waits until the source is this text, which must be short enough to be all in view. */
  hasSource(source) {
    return eventually(async () => assert.equal((await this.editor.locator(".cm-line").allTextContents()).join("\n"), source));
  }

  /** Waits until the text of an element matches. */
  shows(selector, pattern) {
    return eventually(async () => assert.match((await this.page.locator(selector).allTextContents()).join("\n"), pattern));
  }

  async screenshot() {
    return PNG.sync.read(await this.page.screenshot({ clip: await this.page.locator("#canvas").boundingBox() }));
  }

  /**
   * Waits until `device` has drawn the picture that `color` gives, as red, green and blue from 0 to 1 for each `u` and `v`.
   * It looks at a grid of points, which leaves out the bottom, where a notice may lie.
   */
  async draws(color, device = this.device) {
    await eventually(async () => {
      const { width, height, data } = await this.screenshot();
      for (const u of [0.06, 0.19, 0.31, 0.44, 0.56, 0.69, 0.81, 0.94]) {
        for (const v of [0.06, 0.19, 0.31, 0.44, 0.56]) {
          const at = 4 * (Math.floor(v * height) * width + Math.floor(u * width));
          const [actual, expected] = [[...data.subarray(at, at + 3)], color(u, v).map((one) => 255 * one)];
          const isNear = expected.every((one, channel) => Math.abs(one - actual[channel]) <= 3);
          assert.ok(isNear, `the pixel at ${u}, ${v} is ${actual}, not ${expected}`);
        }
      }
    });
    await this.shows("#drawn", new RegExp(`^${device} `));
  }
}

/** The devices of a scenario that runs on each. */
const BOTH = ["WebGPU", "CPU"];

module.exports = { BOTH, Playground, eventually, shader };
