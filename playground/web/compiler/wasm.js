// Calls the compiler's WebAssembly. `src/exports.rs` is the other side, and `src/session.rs` lists the requests.

/** An error that the compiler has reported. After any other, an instance must not be used again. */
export class Refusal extends Error {}

/** Rust's strings cannot hold half of a surrogate pair. Its replacement has the same length. */
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

export class Compiler {
  #exports;

  static async start(module) {
    const compiler = new Compiler();
    compiler.#exports = (await WebAssembly.instantiate(module)).exports;
    return compiler;
  }

  /** Gives the value that answers a request. */
  ask(request) {
    return this.#exchange(request, []).value;
  }

  /** Gives the raw bytes that answer a request. `attached` lists the arrays of bytes that go with it. */
  askForBytes(request, attached = []) {
    return this.#exchange(request, attached).bytes;
  }

  #exchange(request, attached) {
    const { memory, clsl_reserve, clsl_answer } = this.#exports;
    const json = new TextEncoder().encode(JSON.stringify(request, wellFormed));
    const parts = [json, ...attached];
    // An address comes as a signed number. Any call may move `memory.buffer`.
    let at = clsl_reserve(parts.reduce((sum, part) => sum + part.length, 0)) >>> 0;
    for (const part of parts) {
      new Uint8Array(memory.buffer).set(part, at);
      at += part.length;
    }
    const start = clsl_answer(json.length) >>> 0;
    const lengths = new DataView(memory.buffer, start, 8);
    const text = new Uint8Array(memory.buffer, start + 8, lengths.getUint32(0, true));
    const { value, error } = JSON.parse(new TextDecoder().decode(text));
    if (error !== undefined) throw new Refusal(error);
    const bytes = new Uint8Array(memory.buffer, start + 8 + text.length, lengths.getUint32(4, true));
    return { value, bytes: bytes.slice() };
  }
}
