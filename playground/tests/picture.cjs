// The picture: what its uniforms are given, which device draws it, and code that never ends.

const assert = require("node:assert");
const { PNG } = require("pngjs");
const { BOTH, eventually, shader } = require("./page.cjs");

module.exports = [
  {
    name: "the page supplies the size, the mouse and the time",
    devices: BOTH,
    async run(playground) {
      const { page } = playground;
      const canvas = page.locator("#canvas");
      await playground.paste(shader("(vec4 (/ (xy (fragment-coord)) size) (/ aspect 4) 1)", "(size :vec2) (aspect :float)"));
      const { width, height } = await page.locator("#stage").boundingBox();
      await playground.draws((u, v) => [u, v, width / height / 4]);

      await playground.paste(shader("(vec4 mouse 1 1)", "(mouse :vec2)"));
      await playground.draws(() => [0.5, 0.5, 1]);
      await canvas.hover({ position: { x: 0.25 * height, y: 0.75 * height } });
      await playground.draws(() => [0.25, 0.75, 1]);
      await canvas.press("ArrowRight");
      await playground.draws(() => [0.25 + 1 / 32, 0.75, 1]);

      await playground.paste(shader("(vec4 (min time 1) 1 0 1)", "(time :float)"));
      await playground.draws(() => [1, 1, 0]);
      await playground.button("Pause").click();
      await playground.button("Rewind").click();
      await playground.draws(() => [0, 1, 0]);
      await playground.button("Play").click();
      await playground.draws(() => [1, 1, 0]);
    },
  },
  {
    name: "each sort of uniform has a control",
    devices: BOTH,
    async run(playground) {
      const { page } = playground;
      const box = (name) => page.getByRole("spinbutton", { name, exact: true });
      await playground.paste(`
        (define-enum mode :dark :light)
        (define-flags extras :first :second)
        (define-struct lamp (power :float) (color :vec3))
        (define-uniform *count* :int :value 2 :metadata (:min 1 :max 4))
        ${shader(
          `(vec4 (case mode
                   (:dark (* (lamp-color (aref lamps 1)) (/ (float *count*) 4)))
                   (otherwise (vec3 (x (* turn (vec2 0 1))) (aref more 3) (/ (float (uint extras)) 4)))) 1)`,
          "(mode mode) (extras extras) (lamps (:array lamp 2)) (turn :mat2) (more (:array :float) :storage :read)",
        )}`);
      await playground.draws(() => [0.5, 0.5, 0.5]);
      await page.locator('input[type=color][aria-label="lamps[1].color"]').fill("#ff0066");
      await page.getByRole("slider", { name: "*count*" }).press("End");
      await playground.draws(() => [1, 0, 0.4]);
      await page.getByRole("combobox", { name: "mode" }).selectOption({ index: 1 });
      await box("turn row 0 column 1").fill("0.2");
      await box("more[3]").fill("0.8");
      await page.getByRole("checkbox", { name: "second" }).check();
      await playground.draws(() => [0.2, 0.8, 0.5]);
    },
  },
  {
    name: "an edit to a uniform's value overrides its control",
    async run(playground) {
      const source = (value) => `(define-uniform *red* :float :value ${value}) ${shader("(vec4 *red* 0 0 1)")}`;
      await playground.paste(source(0.25));
      await playground.page.getByRole("slider", { name: "*red*" }).press("End");
      await playground.draws(() => [1, 0, 0]);
      await playground.paste(source(0.75));
      await playground.draws(() => [0.75, 0, 0]);
    },
  },
  {
    name: "a texture shows the file that is chosen",
    devices: BOTH,
    async run(playground) {
      const image = new PNG({ width: 64, height: 64 });
      for (let at = 0; at < 64 * 64; at++) image.data.set([4 * (at % 64) + 2, 4 * (at >> 6) + 2, 51, 255], 4 * at);
      await playground.paste(shader("(sample face uv)", "(face :sampler2d)"));
      const file = { name: "ramp.png", mimeType: "image/png", buffer: PNG.sync.write(image) };
      await playground.page.locator("input[type=file]").setInputFiles(file);
      await playground.draws((u, v) => [u, v, 0.2]);
    },
  },
  {
    name: "the CPU draws what WebGPU cannot, or when it is asked to",
    async run(playground) {
      await playground.paste(shader("(vec4 (float (* 0.5d0 (float (x uv) 1d0)) 1.0) 0 0 1)"));
      await playground.draws((u) => [u / 2, 0, 0], "CPU");
      await playground.shows("#reason", /double/);
      await playground.paste(shader("uv"));
      await playground.draws((u, v) => [u, v, 0], "CPU");
      await playground.paste(shader("(if (< (x uv) 0.5) (discard) (vec4 1 uv 0))"));
      const half = (u, v) => (u < 0.5 ? [0, 0, 0] : [1, u, v]);
      await playground.draws(half);
      await playground.page.getByRole("combobox", { name: "Device" }).selectOption("cpu");
      await playground.draws(half, "CPU");
    },
  },
  {
    name: "one of several shaders is chosen, and one that cannot be drawn says why",
    async run(playground) {
      await playground.paste(`${shader("(vec4 uv 0 1)")} (define-shader b :fragment () (vec4 0 0 1 1))`);
      await playground.draws(() => [0, 0, 1]);
      await playground.page.getByRole("combobox", { name: "Shader to draw" }).selectOption("a");
      await playground.draws((u, v) => [u, v, 0]);
      await playground.paste(shader("(sample sky (vec3 uv 1))", "(sky :sampler-cube)"));
      await playground.shows("#notice", /no value for `sky`/);
      await playground.paste("(define-shader a :fragment ((normal :vec3)) (vec4 normal 1))");
      await playground.shows("#notice", /only a vertex shader can give/);
    },
  },
  {
    name: "a shader, a macro or a form that never ends leaves the page usable",
    devices: BOTH,
    async run(playground) {
      const { page } = playground;
      const halve = "(define-function halve ((x :float)) (loop (when (< x 1) (return-from halve x)) (setf x (/ x 2))))";
      await playground.paste(`${halve} ${shader("(vec4 uv (halve 1536.0) 1)")}`);
      await playground.draws((u, v) => [u, v, 0.75]);
      await playground.paste(shader("(let ((a (x uv))) (loop (when (< a -1) (return)) (setf a (abs a))) (vec4 a))"));
      await playground.shows("#diagnostic", /a loop that never ends/);
      await playground.draws((u, v) => [u, v, 0.75]);

      await playground.paste(`(define-macro spin () (loop)) ${shader("(spin)")}`);
      await playground.shows("#problems", /steps/);

      // Each of these stays within the limit on one form, and together they would take hours.
      const slow = Array.from({ length: 3000 }, (_, index) => `(define-function f${index} () (slow))`).join("\n");
      await playground.paste(`(define-macro slow () (dotimes (i 500000 1)))\n${slow}`);
      await playground.shows("#notice", /Compiling/);
      await page.getByLabel("Evaluate").fill("(loop)");
      await playground.button("Run").click();

      await playground.paste(shader("(vec4 0 uv 1)"));
      await playground.draws((u, v) => [0, u, v]);
      await page.getByLabel("Evaluate").fill("(+ 1 2)");
      await playground.button("Run").click();
      await playground.shows("#values", /^3$/);
    },
  },
  {
    name: "each example of the menu compiles, and is drawn if it has a fragment shader",
    async run(playground) {
      const { page } = playground;
      const examples = await page.evaluate(async () => (await fetch("examples.json")).json());
      const paths = new Set(examples.map((example) => example.path));
      assert.ok(["examples/quickstart.rs", "docs/tutorial.md", "README.md"].every((path) => paths.has(path)));
      assert.equal(examples.find((example) => example.title === "planet").values.sun.length, 3);
      for (const [index, { source, title }] of examples.entries()) {
        await playground.menu.selectOption({ index });
        if (!source.includes(":fragment")) {
          await playground.shows("#notice", /no fragment shader/);
          continue;
        }
        await playground.shows("#drawn", /^WebGPU/);
        await eventually(async () => {
          const { data } = await playground.screenshot();
          const reds = new Set(data.filter((_, at) => at % 4 === 0));
          assert.ok(reds.size >= 8, `${title} is blank`);
        });
      }
    },
  },
];
