// The editor's help, the tabs and the evaluator.

const assert = require("node:assert");
const { eventually, shader } = require("./page.cjs");

module.exports = [
  {
    name: "the editor highlights, matches, indents, completes, describes and formats",
    async run(playground) {
      const { page, editor } = playground;
      await playground.paste('(define-function twice ((x :float)) "Doubles ( 😀 é." (* 2 x))');
      await playground.shows("#editor .tok-string", /^"Doubles \( 😀 é\."$/);
      await playground.shows("#editor .name-function", /^twice\n\*$/);
      await editor.press("End");
      const matched = page.locator("#editor .cm-matchingBracket");
      await eventually(async () => assert.deepEqual(await matched.allTextContents(), ["(", ")"]));
      assert.equal((await matched.first().boundingBox()).x, (await page.locator("#editor .tok-punctuation").first().boundingBox()).x);
      await page.locator("#editor .name-variable").last().hover();
      await playground.shows(".cm-tooltip-hover", /^x: :float/);

      await playground.type("(define-function f ()\n(smoothst");
      await playground.shows(".cm-tooltip-autocomplete [aria-selected]", /^smoothstep/);
      await page.locator(".cm-tooltip-autocomplete [aria-selected]").click();
      await page.keyboard.type(" 0\n1 0.5");
      const whole = "(define-function f ()\n  (smoothstep 0\n              1 0.5))";
      await playground.hasSource(whole);
      await playground.shows("#signature", /^\(smoothstep /);

      await playground.paste("(define-function f ()\n( smoothstep 0\n1 0.5 ))");
      await playground.button("Format").click();
      await playground.hasSource(`${whole}\n`);
    },
  },
  {
    name: "a fix lands in its place after wide characters",
    async run(playground) {
      await playground.paste(`;; 😀 é €\n${shader("(vec4 (normalise uv) 0 1)")}`);
      await playground.shows("#editor .cm-lintRange-error", /normalise/);
      await playground.button(/^Fix/).click();
      await playground.hasSource(`;; 😀 é €\n${shader("(vec4 (normalize uv) 0 1)")}`);
    },
  },
  {
    name: "each tab has its code, and follows an edit",
    async run(playground) {
      const { page } = playground;
      const lists = async (name, pattern) => {
        await page.getByRole("tab", { name, exact: true }).click();
        await eventually(async () => {
          await playground.button("Copy").click();
          assert.match(await playground.clipboard(), pattern);
        });
      };
      await playground.paste(shader("(vec4 (* gain (cross tint (vec3 uv 1))) 1)", "(gain :float) (tint :vec3)"));
      await lists("WGSL", /cross\([^]*@fragment/);
      await lists("GLSL", /#version 450[^]*cross\(/);
      await lists("SPIR-V", /OpEntryPoint Fragment[^]* Cross /);
      await lists("IR", /^;; a: fragment[^]*cross/);
      await lists("Rust", /pub struct Material \{[^]*offset_of!\(Material, tint\) == 16[^]*size_of::<Material>\(\) == 32/);
      await playground.paste(shader("(vec4 (* gain tint) 1)", "(tint :vec3) (gain :float)"));
      await lists("Rust", /offset_of!\(Material, gain\) == 12/);
      await playground.paste(shader("(vec4 (float (sqrt (float (x uv) 1d0)) 1.0))"));
      await lists("WGSL", /^\/\/ error: .*double/m);
    },
  },
  {
    name: "a form is evaluated with the source's definitions",
    async run(playground) {
      const line = playground.page.getByLabel("Evaluate");
      await playground.paste("(define-function twice ((x :vec2)) (* 2 x))");
      await playground.shows("#notice", /no fragment shader/);
      await line.fill("(twice (vec2 3 4))");
      await line.press("Enter");
      await playground.shows("#values", /^#\(6\.0 8\.0\)$/);
      await line.fill("(twise 1)");
      await line.press("Enter");
      await playground.shows("#values", /^error: .*twise/);
      await line.press("ArrowUp");
      assert.equal(await line.inputValue(), "(twice (vec2 3 4))");
    },
  },
  {
    name: "source, names and messages are shown as text",
    async run(playground) {
      const { page } = playground;
      const isText = async (selector) => {
        await playground.shows(selector, /<mark>/);
        assert.equal(await page.locator("mark").count(), 0);
      };
      await playground.paste(
        '(define-uniform <mark>u :float :documentation "<mark>about</mark>")\n(define-shader <mark>s :fragment () (vec4 <mark>u))',
      );
      await isText("#controls code");
      await isText("#controls .aside");
      await isText("#menu");
      await page.locator("#editor .name-uniform").last().hover();
      await isText(".cm-tooltip-hover");
      await page.getByRole("tab", { name: "WGSL" }).click();
      await isText("#listing");
      await page.getByLabel("Evaluate").fill("<mark>");
      await playground.button("Run").click();
      await isText("#values");
      await playground.paste(shader("<mark>"));
      await isText("#problems");
    },
  },
];
