// Draws the demo in Chromium, and holds its screenshot to a globe that is worked out here.
// `cargo xtask browser` runs this with the site's folder and the screenshot's path.

const assert = require("node:assert");
const { PNG } = require("pngjs");
const { visit } = require("../../xtask/web/chromium.cjs");

const [site, screenshot] = process.argv.slice(2);
const SECONDS = 2.5;
const SIZE = 480;

/** The red, green and blue at a point of the canvas, which is given in pixels. */
function expected(column, row) {
  const [x, y] = [column, row].map((at) => ((2 * at) / SIZE - 1) / 0.9);
  if (Math.hypot(x, y) > 1) return [10, 10, 31];
  const z = Math.sqrt(1 - x * x - y * y);
  const east = Math.floor(12 * (Math.atan2(x, z) / (2 * Math.PI) - SECONDS / 20));
  const south = Math.floor((6 * Math.acos(-y)) / Math.PI);
  const tint = y < 0 ? [255, 140, 40] : [40, 140, 255];
  const light = 0.15 + 0.85 * Math.max(0, -0.48 * x - 0.6 * y + 0.64 * z);
  return ((east + south) % 2 ? tint : [255, 255, 255]).map((channel) => channel * light);
}

/** Counts the pixels of the canvas that are wrong in a screenshot. */
function countWrong(picture, canvas) {
  // A pixel whose centre is within a quarter of a pixel of an edge may take either side.
  const near = [[0.5, 0.5], [0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
  let wrong = 0;
  for (let row = 0; row < SIZE; row++) {
    for (let column = 0; column < SIZE; column++) {
      const at = 4 * ((canvas.y + row) * picture.width + canvas.x + column);
      const matches = (color) => color.every((one, i) => Math.abs(one - picture.data[at + i]) <= 2);
      if (!near.some(([dx, dy]) => matches(expected(column + dx, row + dy)))) wrong++;
    }
  }
  return wrong;
}

visit(site, async (page, address) => {
  await page.clock.setFixedTime(SECONDS * 1000);
  await page.setViewportSize({ width: 512, height: 560 });
  await page.goto(address);
  const status = page.getByRole("status").filter({ hasNotText: "Starting" });
  assert.match(await status.textContent(), /^Drawn/);
  const canvas = await page.locator("canvas").boundingBox();

  // A page cannot learn when its first frame has reached the screen.
  const deadline = Date.now() + 30_000;
  let wrong;
  do {
    wrong = countWrong(PNG.sync.read(await page.screenshot({ path: screenshot })), canvas);
  } while (wrong > 0 && Date.now() < deadline);
  assert.equal(wrong, 0, `${wrong} pixels of ${screenshot} are wrong`);
  console.log(`all ${SIZE * SIZE} pixels of the canvas are right in ${screenshot}`);
});
