// Knows which piece of work is open, and keeps it. It fills the menu, and opens and makes links.
//
// An example or a link becomes a draft at its first edit. So opening something else never loses what was typed.

import { announce, byId, copy, element } from "../dom.js";
import { Drafts } from "./drafts.js";
import { isLink, linkTo, readLink } from "./link.js";
import { fromRecord, toRecord } from "./record.js";
import { Store } from "./store.js";

export class Shelf {
  #examples;
  #onOpen;
  #drafts = new Drafts();
  /** Holds what this tab has open, for a reload. */
  #tab = new Store(() => sessionStorage, "clsl:");
  /** That of an example or of a draft, or the fragment of a link. */
  #id;
  #work;
  /** The JSON of what the menu lists. */
  #listed;

  constructor(examples, onOpen) {
    this.#examples = examples.map((example, index) => {
      const label = example.group === "Tutorial" ? example.title : `${example.title} (${example.path})`;
      return { id: `example-${index}`, group: example.group, label, work: fromRecord(example) };
    });
    this.#onOpen = onOpen;
    byId("menu").onchange = () => this.#choose(byId("menu").value);
    byId("delete").onclick = () => this.#delete();
    byId("share").onclick = () => this.#share();
    addEventListener("hashchange", () => this.#follow(location.hash));
    addEventListener("storage", () => this.#list());
  }

  /** Opens the link in the address, or what the tab had before a reload, or the latest draft, or the first example. */
  async restore() {
    const [fragment, record] = [location.hash, this.#tab.get("open")];
    const work = fromRecord(record);
    const isNewLink = isLink(fragment) && !(work && record.id === fragment);
    const linked = isNewLink ? await readLink(fragment) : null;
    if (linked) this.#open({ id: fragment, work: linked });
    else this.#open(work ? { id: String(record.id), work } : (this.#drafts.all()[0] ?? this.#examples[0]));
    if (isNewLink && !linked) refuseLink();
  }

  keepSource(source) {
    const before = this.#work.source;
    if (source === before) return;
    this.#work.source = source;
    this.#saveDraft(before);
  }

  keepValues() {
    if (this.#isDraft()) this.#saveDraft(this.#work.source);
    else this.#remember();
  }

  #isDraft() {
    return !isLink(this.#id) && !this.#examples.some(({ id }) => id === this.#id);
  }

  #saveDraft(before) {
    const { id, isSaved } = this.#drafts.save(this.#id, before, this.#work);
    this.#id = id;
    announce(isSaved ? "" : "This browser will not store your work. Use Share to keep it in a link.");
    this.#remember();
  }

  #open({ id, work }) {
    this.#id = id;
    this.#work = { source: work.source, values: new Map(work.values) };
    announce("");
    this.#remember();
    this.#onOpen(this.#work);
  }

  /** Has the tab, the address and the menu show what is open. */
  #remember() {
    this.#tab.set("open", { id: this.#id, ...toRecord(this.#work) });
    if (location.hash && location.hash !== this.#id) history.replaceState(null, "", location.pathname + location.search);
    this.#list();
  }

  #entries() {
    const drafts = this.#drafts.all().map((draft) => ({ ...draft, group: "Your drafts" }));
    const all = [...this.#examples, ...drafts];
    if (all.some(({ id }) => id === this.#id)) return all;
    const label = isLink(this.#id) ? "A shared link" : "A deleted draft";
    return [{ id: this.#id, group: "Open", label, work: this.#work }, ...all];
  }

  #list() {
    if (!this.#work) return;
    const [menu, entries] = [byId("menu"), this.#entries()];
    const listed = JSON.stringify(entries.map(({ id, label }) => [id, label]));
    if (listed !== this.#listed) {
      const options = (name) => entries.filter(({ group }) => group === name).map(({ id, label }) => new Option(label, id));
      const groups = [...new Set(entries.map(({ group }) => group))];
      menu.replaceChildren(...groups.map((label) => element("optgroup", { label }, ...options(label))));
      this.#listed = listed;
    }
    menu.value = this.#id;
    byId("delete").hidden = !this.#isDraft();
  }

  #choose(wanted) {
    const entry = this.#entries().find(({ id }) => id === wanted);
    if (entry) this.#open(entry);
    else this.#list();
  }

  #delete() {
    if (!confirm("Delete this draft? That cannot be undone.")) return;
    this.#drafts.delete(this.#id);
    this.#open(this.#drafts.all()[0] ?? this.#examples[0]);
    byId("menu").focus();
  }

  async #follow(fragment) {
    if (!isLink(fragment)) return;
    const work = await readLink(fragment);
    if (work) this.#open({ id: fragment, work });
    else refuseLink();
  }

  async #share() {
    try {
      const link = await linkTo(this.#work);
      announce((await copy(link)) ? "The link is on the clipboard." : "Copy this link:", link);
      byId("link").select();
    } catch (error) {
      announce(`This cannot be shared: ${error.message}.`);
    }
  }
}

const refuseLink = () => announce("This link is damaged or too large, so it was not opened.");
