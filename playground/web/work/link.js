// Puts a piece of work in the fragment of a link, which a browser sends to no server: as JSON, deflated, in base64url.

import { fromRecord, toRecord } from "./record.js";

const PREFIX = "#code=";

/** The most bytes that a link may unpack to. A short link could otherwise fill the memory. */
const LARGEST = 1 << 20;

export const isLink = (fragment) => fragment.startsWith(PREFIX);

/** Throws if the work is too large for a link. */
export async function linkTo(work) {
  const json = new Blob([JSON.stringify(toRecord(work))]);
  if (json.size > LARGEST) throw new Error("it holds more than 1 MiB");
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  return new URL(PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location).href;
}

/** The work in a link's fragment, or null if that is damaged or too large. */
export async function readLink(fragment) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > LARGEST) throw new RangeError("the link is too large");
      output.enqueue(chunk);
    },
  });
  try {
    const binary = atob(fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const deflated = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]).stream();
    return fromRecord(await new Response(deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json());
  } catch {
    return null;
  }
}
