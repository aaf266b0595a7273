"use strict";

// Times are in microseconds. Text from the trace enters the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function filled(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    for (const child of children.flat()) node.append(child);
    return node;
}

function html(tag, attributes, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
    return filled(
        document.createElementNS("http://www.w3.org/2000/svg", tag),
        attributes,
        children,
    );
}

function scaled(value, units) {
    let unit = 0;
    for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; ++unit) value /= 1000;
    return `${Number(value.toPrecision(3))} ${units[unit]}`;
}

const time = (microseconds) => scaled(microseconds, ["µs", "ms", "s"]);
const bytes = (amount) => scaled(amount, ["B", "kB", "MB", "GB", "TB"]);
const number = (value) => value.toLocaleString("en");
const percent = (part, whole) => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : "–");
const counted = (count, one, several) => `${number(count)} ${count === 1 ? one : several}`;

/** A moment of the run, with enough digits to tell it from one that is `precision` away. */
function moment(microseconds, precision, largest = microseconds) {
    const [size, unit] = largest >= 1e6 ? [1e6, "s"] : largest >= 1e3 ? [1e3, "ms"] : [1, "µs"];
    const digits = clamp(Math.ceil(Math.log10(size / precision) - 1e-9), 0, 7);
    return `${(microseconds / size).toFixed(digits)} ${unit}`;
}

// Kernels are pale, to carry dark labels. Members are strong, so as not to be taken for kernels.
const kernelRanks = new Map(data.kernels.map((kernel, rank) => [kernel.label, rank]));
const kernelColour = (label) => `hsl(${(212 + kernelRanks.get(label) * 137.5) % 360} 62% 72%)`;

function memberColour(index) {
    const first = ["#2f6fc4", "#e0902a", "#2e9e83", "#b9559b", "#7c62cf", "#c9524a"];
    return first[index] ?? `hsl(${(index * 137.5) % 360} 45% 48%)`;
}

const swatch = (colour) => html("span", { class: "swatch", style: `background:${colour}` });
const kernelName = ({ label }) => [swatch(kernelColour(label)), data.labels[label]];
const note = (text) => html("p", { class: "note" }, text);

function showTip(event, lines) {
    const tip = byId("tip");
    tip.hidden = lines.length === 0;
    tip.replaceChildren(...lines.map((line) => html("div", {}, line)));
    const { clientWidth, clientHeight } = document.documentElement;
    const below = event.clientY + 16;
    const fits = below + tip.offsetHeight < clientHeight;
    tip.style.left = `${clamp(event.clientX + 12, 0, clientWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${fits ? below : Math.max(event.clientY - tip.offsetHeight - 8, 0)}px`;
}

function withTip(node, linesAt) {
    for (const type of ["pointermove", "pointerdown"]) {
        node.addEventListener(type, (event) => showTip(event, linesAt(event)));
    }
    node.addEventListener("pointerleave", (event) => {
        if (event.pointerType !== "touch") showTip(event, []);
    });
    return node;
}

addEventListener("scroll", () => (byId("tip").hidden = true));
