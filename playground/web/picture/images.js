// The images that textures are given.

import { element } from "../dom.js";

/** A larger image is made to fit this many pixels each way. */
const LONGEST_SIDE = 512;

let board;

/** What a texture has until the user chooses a file. Its hue changes across it, so one can tell which way is up. */
export function checkerboard() {
  if (board) return board;
  const [cells, side] = [8, 32];
  const context = new OffscreenCanvas(cells * side, cells * side).getContext("2d");
  for (let row = 0; row < cells; row++) {
    for (let column = 0; column < cells; column++) {
      context.fillStyle = `hsl(${20 + 28 * column} ${80 - 6 * row}% ${(row + column) % 2 ? 40 : 75}%)`;
      context.fillRect(column * side, row * side, side, side);
    }
  }
  return (board = context.getImageData(0, 0, cells * side, cells * side));
}

export async function readImage(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const size = [bitmap.width, bitmap.height].map((length) => Math.ceil(length * scale));
  const context = new OffscreenCanvas(...size).getContext("2d");
  context.drawImage(bitmap, 0, 0, ...size);
  return context.getImageData(0, 0, ...size);
}

export function thumbnail(image) {
  const canvas = element("canvas", { className: "thumbnail", width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
