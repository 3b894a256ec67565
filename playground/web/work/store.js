// Keeps JSON in one of the browser's storages. What that refuses to hold is kept in memory, until the page closes.

export class Store {
  #storage;
  #prefix;
  #unsaved = new Map();

  /** `storage` gives the storage, or throws if the browser forbids it. Only keys that start with `prefix` are used. */
  constructor(storage, prefix) {
    this.#storage = storage;
    this.#prefix = prefix;
  }

  keys() {
    const stored = this.#try((storage) => Object.keys(storage)) ?? [];
    const own = stored.filter((key) => key.startsWith(this.#prefix)).map((key) => key.slice(this.#prefix.length));
    return [...new Set([...own, ...this.#unsaved.keys()])];
  }

  get(key) {
    return this.#unsaved.get(key) ?? this.#try((storage) => JSON.parse(storage.getItem(this.#prefix + key)));
  }

  /** Says whether the value will outlast the page. */
  set(key, value) {
    this.#unsaved.set(key, value);
    this.#try((storage) => {
      storage.setItem(this.#prefix + key, JSON.stringify(value));
      this.#unsaved.delete(key);
    });
    return !this.#unsaved.has(key);
  }

  delete(key) {
    this.#unsaved.delete(key);
    this.#try((storage) => storage.removeItem(this.#prefix + key));
  }

  #try(use) {
    try {
      return use(this.#storage());
    } catch {
      return null;
    }
  }
}
