// Lists that are in order of frame, and making elements. What comes from the game only ever becomes a text node or the
// value of an attribute.

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** How many items are at `frame` or before it. @param {Timed[]} list @param {number} frame */
export function countUpTo(list, frame) {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (list[middle].frame <= frame) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {<T extends Timed>(list: T[] | undefined, frame: number) => T | undefined} */
export const latest = (list, frame) => list?.[countUpTo(list, frame) - 1];

/** Both ends count. @type {<T extends Timed>(list: T[], from: number, to: number) => T[]} */
export const between = (list, from, to) => list.slice(countUpTo(list, from - 1), countUpTo(list, to));

/** @template K, T @param {Map<K, T[]>} lists @param {K} key @param {T} item */
export function addTo(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** @template {HTMLElement} T @param {string} id @param {new () => T} type */
export function byIdAs(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${id}`);
}

/** @param {string} id */
export const byId = (id) => byIdAs(id, HTMLElement);

/**
 * An element, such as `span.code.dim`.
 * @param {string} selector @param {Attributes} attributes @param {Child[]} children
 */
export function make(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== null && value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {string} text */
export const dim = (text) => make("span.dim", {}, text);

/** @param {string} colour */
export const swatch = (colour) => make("i.swatch", { style: `background:${colour}` });

/** A bar that is filled to `share`. @param {number} share @param {string} colour */
export const meter = (share, colour) =>
  make("span.meter", {}, make("i", { style: `width:${clamp(share, 0, 1) * 100}%;background:${colour}` }));

/**
 * Gives `parent` these children, and keeps each node that it can. So a selection, a hover or half a click outlives a redraw.
 * @param {Element} parent @param {Node[]} wanted
 */
export function fill(parent, wanted) {
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
  wanted.forEach((node, at) => {
    const old = parent.childNodes[at];
    if (!old) parent.append(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName) {
      for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      fill(old, [...node.childNodes]);
    } else old.replaceWith(node);
  });
}

/** Browsers lay out nothing taller than about 17 million pixels. */
const TALLEST = 8_000_000;

/** Shows a list of any length in a box that scrolls, by making only the rows that are in view. */
export class LongList {
  /** @param {HTMLElement} box @param {number} rowHeight */
  constructor(box, rowHeight) {
    this.box = box;
    this.rowHeight = rowHeight;
    this.rows = make("div.rows", {});
    this.extent = make("div.extent", {}, this.rows);
    /** How many pixels of the list one pixel of scrolling stands for. */
    this.stretch = 1;
    box.append(this.extent);
  }

  /** @param {number} count @param {(at: number) => Node} row @param {number} [wanted] A row to bring into view. */
  show(count, row, wanted) {
    const { box, rowHeight } = this, whole = count * rowHeight, room = box.clientHeight;
    this.extent.style.height = `${Math.min(whole, TALLEST)}px`;
    this.stretch = whole > TALLEST ? (whole - room) / (TALLEST - room) : 1;
    if (wanted !== undefined) {
      const offset = wanted * rowHeight - box.scrollTop * this.stretch;
      if (offset < 0 || offset + rowHeight > room) box.scrollTop = (wanted * rowHeight - room * 0.55) / this.stretch;
    }
    const top = box.scrollTop * this.stretch, first = Math.max(Math.floor(top / rowHeight), 0);
    const length = clamp(Math.ceil(room / rowHeight) + 1, 0, Math.max(count - first, 0));
    this.rows.style.top = `${box.scrollTop - (top - first * rowHeight)}px`;
    fill(this.rows, Array.from({ length }, (_, at) => row(first + at)));
  }
}

/** Clears a canvas, at the screen's own resolution. @param {HTMLCanvasElement} canvas */
export function penFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas, scale = devicePixelRatio;
  const [across, down] = [Math.round(width * scale), Math.round(height * scale)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  return Object.assign(pen, { font: FONT, textBaseline: "middle", textAlign: "left", globalAlpha: 1 });
}

export const FONT = "12px Inter, system-ui, sans-serif";
