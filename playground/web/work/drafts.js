// The user's drafts, which every tab of the browser shares.

import { fromRecord, toRecord } from "./record.js";
import { Store } from "./store.js";

const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export class Drafts {
  #store = new Store(() => localStorage, "clsl:draft:");

  /** Each draft's `id`, `label` and `work`, the latest first. */
  all() {
    const drafts = this.#store.keys().flatMap((id) => {
      const record = this.#store.get(id);
      const [work, saved] = [fromRecord(record), Number(record?.saved) || 0];
      if (!work) return [];
      const name = [...work.source.matchAll(/\(define-shader\s+([^\s()]{1,40})/gi)].at(-1)?.[1] ?? "untitled";
      return [{ id, label: `${name} (${WHEN.format(saved)})`, work, saved }];
    });
    return drafts.sort((one, other) => other.saved - one.saved);
  }

  /**
   * Saves `work`, which is an edit of the source `before`. It gives the draft's `id`, and `isSaved`.
   *
   * The draft `id` is written over only if it still has that source. Otherwise another tab has changed it, or the
   * work came from an example or a link, and so this becomes a new draft.
   */
  save(id, before, work) {
    const isOwn = this.#store.get(id)?.source === before;
    const own = isOwn ? id : `draft-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
    return { id: own, isSaved: this.#store.set(own, { ...toRecord(work), saved: Date.now() }) };
  }

  delete(id) {
    this.#store.delete(id);
  }
}
