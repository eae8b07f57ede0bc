// Error against sum length, on logarithmic axes.

const PLOT = {
  width: 360,
  height: 240,
  left: 42,
  right: 350,
  top: 8,
  bottom: 204
};

/** The path of a mark from its centre, and the character that looks like it. */
const MARKS = {
  pass: {path: 'h0', key: '●'},
  known: {path: 'm0 -3l3 3l-3 3l-3 -3z', key: '◇'},
  fail: {path: 'm-2.5 -2.5l5 5m0 -5l-5 5', key: '✕'},
};

/** Only errors on random signs share a scale; shares of the threshold can be compared on any inputs. */
const VIEWS = [
  {label: 'Error, on random signs', takes: (verdict) => verdict.bits !== null, unitOf: () => 1},
  {label: 'Error ÷ threshold, on all inputs that round', takes: () => true, unitOf: (verdict) => verdict.threshold},
];
let chosenView = VIEWS[0];

/** One wild error must not flatten all the others: it is drawn at the edge. */
const exponentOf = (value) => Math.min(Math.max(Math.log10(value), -20), 12);

function logAxis(least, most, start, end) {
  const low = Math.floor(exponentOf(least));
  const high = Math.ceil(exponentOf(most) + 0.1);
  const place = (exponent) => Math.round(start + (end - start) * (exponent - low) / (high - low));
  const ticks = [];
  for (let exponent = low; exponent <= high; exponent += Math.ceil((high - low) / 7)) {
    const power = [...String(exponent)].map((digit) => digit === '-' ? '⁻' : '⁰¹²³⁴⁵⁶⁷⁸⁹'[digit]).join('');
    ticks.push({at: place(exponent), label: exponent === 0 ? '1' : `10${power}`});
  }
  return {at: (value) => place(exponentOf(value)), ticks};
}

function axesFor(verdicts, unitOf) {
  let [shortest, longest, least, most] = [Infinity, 0, Infinity, 0];
  for (const verdict of verdicts) {
    shortest = Math.min(shortest, verdict.terms);
    longest = Math.max(longest, verdict.terms);
    least = Math.min(least, Math.min(verdict.error, verdict.threshold) / unitOf(verdict));
    most = Math.max(most, Math.max(verdict.error, verdict.threshold) / unitOf(verdict));
  }
  return {x: logAxis(shortest, longest, PLOT.left, PLOT.right), y: logAxis(least, most, PLOT.bottom, PLOT.top)};
}

/** Keeps one mark of each kind in each small square, since more would cover it, and the widest threshold at each x. */
function pointsOf(verdicts, axes, unitOf) {
  const squares = {pass: new Map(), known: new Map(), fail: new Map()};
  const limits = new Map();
  for (const verdict of verdicts) {
    const x = axes.x.at(verdict.terms);
    const y = axes.y.at(verdict.error / unitOf(verdict));
    const square = Math.floor(x / 3) * PLOT.height + Math.floor(y / 3);
    if (!squares[verdict.kind].has(square)) squares[verdict.kind].set(square, {verdict, x, y});
    limits.set(x, Math.min(limits.get(x) ?? Infinity, axes.y.at(verdict.threshold / unitOf(verdict))));
  }
  return {points: Object.values(squares).flatMap((taken) => [...taken.values()]), limits};
}

function plotFrame({x, y}) {
  const rules = x.ticks.map(({at}) => `M${at} ${PLOT.top}V${PLOT.bottom}`).join('') +
      y.ticks.map(({at}) => `M${PLOT.left} ${at}H${PLOT.right}`).join('');
  const text = (left, top, anchor, label) => svg('text', {'x': left, 'y': top, 'text-anchor': anchor}, label);
  return [
    svg('path', {class: 'rule', d: rules}),
    x.ticks.map(({at, label}) => text(at, PLOT.bottom + 16, 'middle', label)),
    y.ticks.map(({at, label}) => text(PLOT.left - 6, at + 4, 'end', label)),
    text((PLOT.left + PLOT.right) / 2, PLOT.height - 4, 'middle', 'terms in the sum'),
  ];
}

function markLayer(points, kind) {
  const marks = points.filter(({verdict}) => verdict.kind === kind).map(({x, y}) => `M${x} ${y}${MARKS[kind].path}`);
  return svg('path', {class: `marks ${kind}`, d: marks.join('')});
}

/** A sparse sum has fewer terms than it might, and a tighter threshold. The line passes over such dips. */
function thresholdLine(limits) {
  const all = [...limits].sort(([left], [right]) => left - right);
  const corners = all.filter(([, y], index) => all.slice(0, index).every(([, earlier]) => y <= earlier));
  const line = corners.map(([x, y]) => `L${x} ${y}`).join('');
  return svg('path', {class: 'threshold', d: `M${all[0][0] - 6} ${all[0][1]}${line}H${all.at(-1)[0] + 6}`});
}

const errorAndThreshold = ({error, threshold}) =>
    `error ${error.toExponential(1)}, threshold ${threshold.toExponential(1)}`;

function errorPlot(verdicts) {
  const {unitOf} = chosenView;
  const axes = axesFor(verdicts, unitOf);
  const {points, limits} = pointsOf(verdicts, axes, unitOf);

  const ring = svg('circle', {r: 6});
  const caption = html('figcaption', {});
  const pointOut = ({verdict, x, y}, lead) => {
    fill(ring, {cx: x, cy: y}, []);
    caption.textContent =
        `${lead}${errorAndThreshold(verdict)} (${verdict.status}); ${nameOf(verdict)} on ${verdict.case}`;
  };
  const worst = maxBy(verdicts, (verdict) => verdict.error / verdict.threshold);
  const pointOutWorst = () => pointOut(pointsOf([worst], axes, unitOf).points[0], 'Worst: ');
  const pointOutNearest = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
    pointOut(maxBy(points, ({x, y}) => -Math.hypot(x - at.x, y - at.y)), '');
  };
  pointOutWorst();

  const title = `${verdicts[0].precision}, ${verdicts[0].class}`;
  const attributes = {
    'viewBox': `0 0 ${PLOT.width} ${PLOT.height}`,
    'role': 'img',
    'aria-label': `Error against sum length: ${title}`,
    'pointermove': pointOutNearest,
    'pointerleave': pointOutWorst,
  };
  const layers = Object.keys(MARKS).map((kind) => markLayer(points, kind));
  const chart = svg('svg', attributes, plotFrame(axes), layers, thresholdLine(limits), ring);
  const heading = html('h3', {}, title, ' ', tag(plural(verdicts.length, 'verdict')));
  return html('figure', {class: 'card plot'}, heading, chart, caption);
}

function errorPlots(verdicts) {
  const groups = groupByBoth(verdicts.filter(chosenView.takes), (it) => it.precision, (it) => it.class);
  if (groups.length === 0) return faint('No such verdict has a rounding error.');
  return paged(largestFirst(groups), errorPlot, {first: 6, noun: 'chart', className: 'plots'});
}

function errorChart(verdicts) {
  const rounded = verdicts.filter((it) => it.kind !== 'untested' && it.error > 0 && it.threshold > 0 && it.terms > 0);
  if (rounded.length === 0) return faint('No verdict has a rounding error.');
  const plots = html('div', {}, errorPlots(rounded));
  const choice = (view) => {
    const change = () => {
      chosenView = view;
      plots.replaceChildren(errorPlots(rounded));
    };
    const radio = html('input', {type: 'radio', name: 'view', change});
    radio.checked = view === chosenView;
    return html('label', {}, radio, ' ', view.label);
  };
  const key = (kind) =>
      html('span', {class: kind}, html('span', {class: 'toned'}, MARKS[kind].key), ` ${KINDS[kind].label}`);
  const legend = html('span', {class: 'legend'}, Object.keys(MARKS).map(key), html('span', {}, '╌╌ widest threshold'));
  return [html('div', {class: 'choices'}, VIEWS.map(choice), legend), plots];
}
