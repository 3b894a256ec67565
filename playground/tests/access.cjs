// The page with no mouse, and at each width. It leaves screenshots in `out/playground`.

const assert = require("node:assert");
const { join } = require("node:path");
const { eventually, shader } = require("./page.cjs");

const SCREENS = { laptop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };

const looks = (screen, colorScheme) => ({
  name: `the page fits a ${screen} in ${colorScheme} colours`,
  options: { viewport: SCREENS[screen], colorScheme, hasTouch: screen === "phone", reducedMotion: "reduce" },
  async run(playground) {
    const { page } = playground;
    const shoot = async (name) => {
      await eventually(async () => assert.ok(await page.locator("#canvas").evaluate((one) => one.width >= one.clientWidth)));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), SCREENS[screen].width);
      await page.screenshot({ path: join(__dirname, `../../out/playground/${screen}-${colorScheme}-${name}.png`), fullPage: true });
    };
    await playground.shows("#editor .name-uniform", /tint/);
    await shoot("start");

    await playground.menu.selectOption({ label: "planet (examples/quickstart.rs)" });
    await playground.shows("#editor .name-function", /noise/);
    await shoot("planet");

    await page.getByRole("tab", { name: "Rust" }).click();
    await playground.shows("#listing", /clsl!/);
    await page.getByLabel("Evaluate").fill("(sky (vec2 0.5 0))");
    await playground.button("Run").click();
    await playground.shows("#values", /^#\(/);
    await page.locator("#editor .name-function", { hasText: "mod" }).first().hover();
    await playground.shows(".cm-tooltip-hover", /mod/);
    await shoot("rust");

    await page.locator("#editor .name-function", { hasText: "sin" }).first().dblclick();
    await page.keyboard.type("sine ");
    await playground.shows("#problems", /sine/);
    await shoot("mistake");
  },
});

module.exports = [
  {
    name: "the keyboard alone does everything",
    async run(playground) {
      const { page } = playground;
      const { keyboard } = page;
      const tabTo = async (target, key = "Tab") => {
        for (let presses = 0; !(await target.evaluate((one) => one === document.activeElement)); presses++) {
          assert.ok(presses < 40, `${key} never reaches ${target}`);
          await keyboard.press(key);
        }
      };
      await tabTo(playground.menu);
      await keyboard.press("ArrowDown");
      await eventually(async () => assert.equal(await playground.menu.evaluate((menu) => menu.selectedIndex), 1));

      await tabTo(playground.editor);
      await keyboard.press("ControlOrMeta+a");
      await keyboard.insertText(shader("( vec4 uv bleu 1)", "(blue :float)"));
      await playground.shows("#problems", /bleu/);
      await keyboard.press("F8");
      await keyboard.press("ControlOrMeta+.");
      await playground.draws((u, v) => [u, v, 0.5]);
      await keyboard.press("Shift+Alt+F");
      await playground.hasSource(`${shader("(vec4 uv blue 1)", "(blue :float)")}\n`);
      await keyboard.press("ControlOrMeta+Home");
      await keyboard.press("ArrowRight");
      await keyboard.press("ControlOrMeta+i");
      await playground.shows(".cm-tooltip-hover", /define-shader/);
      await keyboard.press("Escape");

      await tabTo(page.getByLabel("Evaluate"));
      await keyboard.type("(* 6 7)\n");
      await playground.shows("#values", /^42$/);
      await tabTo(page.getByRole("slider", { name: "blue" }));
      await keyboard.press("End");
      await playground.draws((u, v) => [u, v, 1]);
      await tabTo(page.getByRole("tab", { name: "Uniforms" }), "Shift+Tab");
      await keyboard.press("ArrowRight");
      await playground.shows("#listing", /struct/);
      await tabTo(page.getByRole("textbox", { name: "Generated code" }));
      await tabTo(playground.button("Share"), "Shift+Tab");
      await keyboard.press("Enter");
      await eventually(async () => assert.match(await playground.clipboard(), /#code=/));
    },
  },
  ...Object.keys(SCREENS).flatMap((screen) => ["light", "dark"].map((scheme) => looks(screen, scheme))),
];
