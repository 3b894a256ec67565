// One visit that goes through all that matters most. CI runs only this.

const { BOTH, shader } = require("./page.cjs");

module.exports = [
  {
    name: "a shader is typed, broken, fixed, controlled and shared",
    devices: BOTH,
    async run(playground) {
      const { page } = playground;
      const source = shader("(vec4 uv blue 1)", "(blue :float)");
      await playground.type(source);
      await playground.hasSource(source);
      await playground.draws((u, v) => [u, v, 0.5]);

      await playground.paste(shader("(vec4 (y uv) (x uv) bleu 1)", "(blue :float)"));
      await playground.shows("#problems", /bleu/);
      await playground.shows("#notice", /last picture/);
      await playground.draws((u, v) => [u, v, 0.5]);
      await playground.button(/^Fix/).click();
      await playground.draws((u, v) => [v, u, 0.5]);
      await playground.shows("#problems", /^$/);

      await page.getByRole("slider", { name: "blue" }).fill("0.9");
      await playground.draws((u, v) => [v, u, 0.9]);

      // With nothing stored, the other page can have the shader only from the link.
      const link = await playground.share();
      await page.evaluate(() => localStorage.clear());
      const other = await playground.openTab(link);
      await other.hasSource(shader("(vec4 (y uv) (x uv) blue 1)", "(blue :float)"));
      await other.draws((u, v) => [v, u, 0.9]);
    },
  },
];
