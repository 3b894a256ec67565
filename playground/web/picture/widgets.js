// The elements of each `Widget` of `src/picture/control.rs`. Each writes into `numbers`, and then calls `changed`.

import { element } from "../dom.js";

const AXES = "xyzw";

/** A float of 32 bits, with no more digits than it has. */
const tidy = (number) => Number(number.toPrecision(7));

/** A box for any number. `set` is not called while its text is no number, or is one that `integers` leaves out. */
function box(ariaLabel, number, integers, set) {
  const [min, max] = integers ?? ["", ""];
  const value = integers ? number : tidy(number);
  const input = element("input", { type: "number", step: integers ? 1 : "any", min, max, value, ariaLabel });
  input.oninput = () => input.validity.valid && Number.isFinite(input.valueAsNumber) && set(input.valueAsNumber);
  return input;
}

/** The ends of the sliders, where the source gives none: round numbers that leave room around the first values. */
function ends({ integers, min, max, start }, numbers) {
  const all = [...start, ...numbers];
  const reach = Math.max(integers ? 10 : 1, 10 ** Math.ceil(Math.log10(Math.max(...all.map(Math.abs)))));
  const isSigned = all.some((number) => number < 0) || (numbers.length > 1 && !(integers?.[0] === 0));
  const [least, most] = integers ?? [-Infinity, Infinity];
  return [Math.max(least, min ?? (isSigned ? -reach : 0)), Math.min(most, max ?? reach)];
}

function sliders(control, numbers, changed) {
  const [min, max] = ends(control, numbers);
  const step = control.integers ? 1 : 10 ** Math.floor(Math.log10(Math.abs(max - min) / 100 || 1));
  return numbers.map((number, index) => {
    const axis = numbers.length > 1 ? AXES[index] : "";
    const ariaLabel = `${control.name} ${axis}`.trim();
    const set = (number) => {
      numbers[index] = number;
      changed();
    };
    const slider = element("input", { type: "range", min, max, step, value: number, ariaLabel });
    const typed = box(ariaLabel, number, control.integers, (number) => set((slider.value = number)));
    slider.oninput = () => set((typed.value = slider.valueAsNumber));
    return element("div", { className: "line" }, element("small", { className: "axis" }, axis), slider, typed);
  });
}

function color({ name }, numbers, changed) {
  const byte = (number) => Math.round(255 * Math.max(0, Math.min(1, number))).toString(16).padStart(2, "0");
  const hex = () => `#${numbers.slice(0, 3).map(byte).join("")}`;
  const picker = element("input", { type: "color", value: hex(), ariaLabel: name });
  const boxes = numbers.map((number, index) =>
    box(`${name} ${["red", "green", "blue", "alpha"][index]}`, number, null, (number) => {
      numbers[index] = number;
      picker.value = hex();
      changed();
    }),
  );
  picker.oninput = () => {
    for (const [index, digits] of picker.value.match(/\w\w/g).entries()) {
      boxes[index].value = numbers[index] = Number((parseInt(digits, 16) / 255).toFixed(3));
    }
    changed();
  };
  return [element("div", { className: "line" }, picker, ...boxes)];
}

/** The numbers go column by column, and are shown row by row. */
function matrix({ name, rows }, numbers, changed) {
  const cell = (row, column) =>
    box(`${name} row ${row} column ${column}`, numbers[column * rows + row], null, (number) => {
      numbers[column * rows + row] = number;
      changed();
    });
  const cells = (row) => Array.from({ length: numbers.length / rows }, (_, column) => cell(row, column));
  return Array.from({ length: rows }, (_, row) => element("div", { className: "line" }, ...cells(row)));
}

function choice({ name, members }, numbers, changed) {
  const options = members.map(([member, value]) => new Option(member, value, false, value === numbers[0]));
  const select = element("select", { ariaLabel: name }, ...options);
  select.onchange = () => {
    numbers[0] = Number(select.value);
    changed();
  };
  return [element("div", { className: "line" }, select)];
}

function flags({ members }, numbers, changed) {
  const labels = members.map(([member, bit]) => {
    const onchange = () => {
      numbers[0] = (numbers[0] ^ bit) >>> 0;
      changed();
    };
    return element("label", {}, element("input", { type: "checkbox", checked: (numbers[0] & bit) !== 0, onchange }), member);
  });
  return [element("div", { className: "line wrapped" }, ...labels)];
}

export const WIDGETS = { sliders, color, matrix, choice, flags };
