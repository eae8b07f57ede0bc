// Elements, lists and numbers. Text enters the page through append() and setAttribute() only, so it is never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else {
      element.setAttribute(name, value);
    }
  }
  // Leaving out what is false or empty lets a caller write `condition && child`.
  for (const child of children.flat(Infinity).filter(Boolean)) element.append(child);
  return element;
}

/** An attribute whose value is a function is a listener for the event of that name. */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const faint = (text) => html('p', {class: 'faint'}, text);
const tag = (text) => html('span', {class: 'tag'}, text);
const breakable = (name) => name.split(/(?<=_)/).map((part) => [part, html('wbr', {})]);
const counted = (count, ...label) =>
    html('div', {class: 'counted'}, html('span', {}, withCommas(count)), html('span', {}, label));

/** Renders the first items now and the others on request, which keeps the page quick however many there are. */
function paged(items, render, {first, noun, className = ''}) {
  const list = html('div', {class: className});
  const more = html('button', {class: 'button more', click: showMore});
  const extend = (count) => {
    list.append(...items.slice(list.children.length, list.children.length + count).map((item) => render(item)));
    const left = items.length - list.children.length;
    more.textContent = plural(left, `more ${noun}`);
    more.hidden = left === 0;
  };
  function showMore() {
    const shown = list.children.length;
    extend(Math.max(20, shown));
    list.children[shown].tabIndex = -1;
    list.children[shown].focus({preventScroll: true});
  }
  extend(first);
  return html('div', {}, list, more);
}

/** The items of each key, in the order in which the keys first appear. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) {
      group.push(item);
    } else {
      groups.set(key, [item]);
    }
  }
  return groups;
}

const groupByBoth = (items, first, second) => [...groupBy(items, first).values()].flatMap(
    (group) => [...groupBy(group, second).values()]);
const largestFirst = (groups) => [...groups.values()].sort((left, right) => right.length - left.length);
const distinct = (items, valueOf) => [...new Set(items.map(valueOf))];

/** The first item for which `valueOf` is largest. */
const maxBy = (items, valueOf) => items.reduce((best, item) => valueOf(item) > valueOf(best) ? item : best);

const withCommas = new Intl.NumberFormat('en-US').format;
const plural = (count, one, many = `${one}s`) => `${withCommas(count)} ${count === 1 ? one : many}`;
const shortList = (names) =>
    names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${withCommas(names.length - 3)} more` : '');
