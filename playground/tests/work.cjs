// Drafts and links: nothing that was typed is lost.

const assert = require("node:assert");
const { deflateSync } = require("node:zlib");
const { eventually, shader } = require("./page.cjs");

const [RED, GREEN, BLUE] = ["1 0 0", "0 1 0", "0 0 1"].map((color) => shader(`(vec4 ${color} 1)`));

const linkTo = ({ address }, record) => `${address}#code=${deflateSync(JSON.stringify(record)).toString("base64url")}`;

/** Waits until the menu has just these drafts, the latest first, and opens each. */
async function hasDrafts(playground, sources) {
  const options = playground.page.locator('optgroup[label="Your drafts"] option');
  await eventually(async () => assert.equal(await options.count(), sources.length));
  for (const [index, source] of sources.entries()) {
    await playground.menu.selectOption(await options.nth(index).getAttribute("value"));
    await playground.hasSource(source);
  }
}

module.exports = [
  {
    name: "work survives a reload, an example and a link",
    async run(playground) {
      const { page } = playground;
      const mine = shader("(vec4 uv blue 1)", "(blue :float)");
      await playground.paste(mine);
      await page.getByRole("spinbutton", { name: "blue", exact: true }).fill("0.2");
      await page.reload();
      await playground.draws((u, v) => [u, v, 0.2]);

      await playground.menu.selectOption({ index: 1 });
      await playground.shows("#editor", /defconstant|define-/);
      await playground.paste(RED);
      await page.goto(linkTo(playground, { source: GREEN }));
      await playground.hasSource(GREEN);
      await playground.paste(BLUE);
      await eventually(async () => assert.equal(page.url(), playground.address));
      await page.reload();
      await playground.hasSource(BLUE);

      const later = await playground.openTab();
      await later.hasSource(BLUE);
      await hasDrafts(later, [BLUE, RED, mine]);
      await later.draws((u, v) => [u, v, 0.2]);
      later.page.once("dialog", (dialog) => dialog.accept());
      await later.button("Delete").click();
      await hasDrafts(later, [BLUE, RED]);
    },
  },
  {
    name: "two tabs that edit one draft both keep their work",
    async run(playground) {
      await playground.paste(RED);
      const other = await playground.openTab();
      await other.hasSource(RED);
      await other.paste(GREEN);
      await playground.page.bringToFront();
      await eventually(async () => assert.match(await playground.page.evaluate(() => JSON.stringify(localStorage)), /0 1 0 1/));
      await playground.paste(BLUE);
      await hasDrafts(playground, [BLUE, GREEN]);
    },
  },
  {
    name: "a damaged or huge link is refused, and wrong values in one are dropped",
    async run(playground) {
      await playground.paste(RED);
      const links = [
        linkTo(playground, { source: GREEN }).slice(0, -8),
        linkTo(playground, { source: 7 }),
        linkTo(playground, { source: " ".repeat(2 << 20) }),
      ];
      for (const link of links) {
        const other = await playground.openTab(link);
        await other.shows("#news", /damaged or too large/);
        await other.hasSource(RED);
        await other.page.close();
      }
      const source = shader("(vec4 r g b 1)", "(r :float) (g :float) (b :float)");
      const other = await playground.openTab(linkTo(playground, { source, values: { r: ["x"], g: [1, 1], b: [1] } }));
      await other.draws(() => [0.5, 0.5, 1]);
    },
  },
  {
    name: "with its storage full, the page says so and keeps drafts in memory",
    async run(playground) {
      await playground.page.evaluate(() => {
        for (let size = 1 << 22, key = 0; size >= 1; key++) {
          try {
            localStorage.setItem(key, "x".repeat(size));
          } catch {
            size >>= 1;
          }
        }
      });
      await playground.paste(RED);
      await playground.shows("#news", /will not store/);
      await playground.menu.selectOption({ index: 0 });
      await hasDrafts(playground, [RED]);
    },
  },
];
