// The panel of controls, with a row for each uniform that the page does not supply.

import { announce, byId, element } from "../dom.js";
import { checkerboard, readImage, thumbnail } from "./images.js";
import { WIDGETS } from "./widgets.js";

export class Controls {
  #onChange;
  /** The controls that are shown, and the JSON of all that the panel was made from. */
  #shown = [];
  #made = "";
  #images = new Map();
  /** The numbers of each control that has been set, by its name. */
  values = new Map();

  constructor(onChange) {
    this.#onChange = onChange;
  }

  open(values) {
    this.values = values;
    this.show({ controls: [], textures: [] });
  }

  /** The image of each of these textures, by its name. */
  images(names) {
    return new Map(names.map((name) => [name, this.#images.get(name) ?? checkerboard()]));
  }

  show({ controls, textures }) {
    const made = JSON.stringify([controls, textures]);
    if (made === this.#made) return;
    // An edit to a uniform's type or to its `:value` must show, so it takes the place of what the control had.
    const essence = ({ type, start }) => JSON.stringify([type, start]);
    const before = new Map(this.#shown.map((control) => [control.name, essence(control)]));
    for (const control of controls) {
      if (before.has(control.name) && before.get(control.name) !== essence(control)) this.values.delete(control.name);
    }
    [this.#shown, this.#made] = [controls, made];
    const rows = [...controls.map((one) => this.#numbers(one)), ...textures.map((name) => this.#texture(name))];
    byId("controls").replaceChildren(...rows);
  }

  #numbers(control) {
    const known = this.values.get(control.name);
    const numbers = [...(known?.length === control.start.length ? known : control.start)];
    const changed = () => {
      this.values.set(control.name, [...numbers]);
      this.#onChange();
    };
    return row(control, WIDGETS[control.widget](control, numbers, changed));
  }

  #texture(name) {
    const shown = () => thumbnail(this.images([name]).get(name));
    let picture = shown();
    const input = element("input", { type: "file", accept: "image/*", ariaLabel: name });
    input.onchange = async () => {
      if (input.files.length === 0) return;
      try {
        this.#images.set(name, await readImage(input.files[0]));
      } catch {
        return announce(`${input.files[0].name} cannot be read as an image.`);
      }
      picture.replaceWith((picture = shown()));
      this.#onChange();
    };
    return row({ name, type: "texture" }, [element("div", { className: "line" }, picture, input)]);
  }
}

function row({ name, type, documentation }, widgets) {
  const about = documentation ? [element("p", { className: "aside" }, documentation)] : [];
  return element(
    "div",
    { className: "control", role: "group", ariaLabel: name },
    element("div", { className: "label" }, element("code", {}, name), " ", element("small", {}, type)),
    element("div", { className: "widgets" }, ...widgets, ...about),
  );
}
