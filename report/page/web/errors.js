// Error against sum length, on logarithmic axes.

const PLOT = {
  width: 360,
  height: 240,
  left: 42,
  right: 350,
  top: 8,
  bottom: 204
};

/** The path of a mark, from its centre. */
const MARKS = {
  pass: 'h0',
  known: 'm0 -3l3 3l-3 3l-3 -3z',
  fail: 'm-2.5 -2.5l5 5m0 -5l-5 5'
};

/** Only errors on random signs share a scale; shares of the threshold can be compared on any inputs. */
const VIEWS = [
  {label: 'Error, on random signs', takes: (verdict) => verdict.bits !== null, unitOf: () => 1},
  {label: 'Error ÷ threshold, on all inputs that round', takes: () => true, unitOf: (verdict) => verdict.threshold},
];
let chosenView = VIEWS[0];

function logAxis(values, start, end) {
  // One wild error must not flatten all the others: it is drawn at the edge.
  const exponentOf = (value) => Math.min(Math.max(Math.log10(value), -20), 12);
  const low = Math.floor(exponentOf(maxBy(values, (value) => -value)));
  const high = Math.max(low + 1, Math.ceil(exponentOf(maxBy(values, (value) => value)) + 0.1));
  const place = (exponent) => Math.round(start + (end - start) * (exponent - low) / (high - low));
  const ticks = [];
  for (let exponent = low; exponent <= high; exponent += Math.ceil((high - low) / 7)) {
    const power = [...String(exponent)].map((digit) => digit === '-' ? '⁻' : '⁰¹²³⁴⁵⁶⁷⁸⁹'[digit]).join('');
    ticks.push({at: place(exponent), label: exponent === 0 ? '1' : `10${power}`});
  }
  return {at: (value) => place(exponentOf(value)), ticks};
}

function plotFrame(x, y) {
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

/** Verdicts of one sum length may have several thresholds, so the line joins the widest of each short stretch. */
function thresholdLine(points) {
  const stretches = groupBy(points, (point) => Math.round(point.x / 16));
  const corners = [...stretches.values()].map((near) => maxBy(near, (point) => -point.limitY));
  corners.sort((left, right) => left.x - right.x);
  const line = corners.map((point) => `L${point.x} ${point.limitY}`).join('');
  return svg('path', {class: 'threshold', d: `M${corners[0].x - 6} ${corners[0].limitY}${line}h6`});
}

/** One point of each kind for each small square: more would only cover each other. */
function visiblePoints(points, kind) {
  const squares = groupBy(points.filter((point) => point.verdict.kind === kind), ({x, y}) => (x >> 1) << 16 | y >> 1);
  return [...squares.values()].map(([first]) => first);
}

const errorAndThreshold = ({error, threshold}) =>
    `error ${error.toExponential(1)}, threshold ${threshold.toExponential(1)}`;

function errorPlot(verdicts, {unitOf}) {
  const errors = verdicts.map((verdict) => verdict.error / unitOf(verdict));
  const limits = verdicts.map((verdict) => verdict.threshold / unitOf(verdict));
  const x = logAxis(verdicts.map((verdict) => verdict.terms), PLOT.left, PLOT.right);
  const y = logAxis(errors.concat(limits), PLOT.bottom, PLOT.top);
  const points = verdicts.map(
      (verdict, index) => ({verdict, x: x.at(verdict.terms), y: y.at(errors[index]), limitY: y.at(limits[index])}));
  const layers = Object.keys(MARKS).map((kind) => ({kind, visible: visiblePoints(points, kind)}));

  const ring = svg('circle', {r: 6});
  const caption = html('figcaption', {});
  const pointOut = ({verdict, x: cx, y: cy}, lead) => {
    fill(ring, {cx, cy}, []);
    caption.textContent =
        `${lead}${errorAndThreshold(verdict)} (${verdict.status}); ${nameOf(verdict)} on ${verdict.case}`;
  };
  const worst = maxBy(points, ({verdict}) => verdict.error / verdict.threshold);
  const pointOutWorst = () => pointOut(worst, 'Worst: ');
  const pointOutNearest = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
    pointOut(maxBy(layers.flatMap(({visible}) => visible), (it) => -Math.hypot(it.x - at.x, it.y - at.y)), '');
  };
  pointOutWorst();

  const title = `${verdicts[0].precision}, ${verdicts[0].class}`;
  const marks = ({kind, visible}) =>
      svg('path', {class: `marks ${kind}`, d: visible.map((it) => `M${it.x} ${it.y}${MARKS[kind]}`).join('')});
  const chart =
      svg('svg', {
        'viewBox': `0 0 ${PLOT.width} ${PLOT.height}`,
        'role': 'img',
        'aria-label': `Error against sum length: ${title}`,
        'pointermove': pointOutNearest,
        'pointerleave': pointOutWorst,
      },
          plotFrame(x, y), layers.map(marks), thresholdLine(points), ring);
  return html(
      'figure', {class: 'card plot'}, html('h3', {}, title, ' ', tag(plural(verdicts.length, 'verdict'))), chart,
      caption);
}

function errorPlots(verdicts) {
  const groups = largestFirst(groupBy(verdicts.filter(chosenView.takes), (it) => `${it.precision} ${it.class}`));
  if (groups.length === 0) return faint('No such verdict has a rounding error.');
  return paged(groups, (group) => errorPlot(group, chosenView), {first: 6, noun: 'chart', className: 'plots'});
}

function errorChart(verdicts) {
  const rounded = verdicts.filter((verdict) => verdict.error > 0 && verdict.threshold > 0 && verdict.terms > 0);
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
  const key = (kind) => html(
      'span', {class: kind}, html('span', {class: 'toned'}, {pass: '●', known: '◇', fail: '✕'}[kind]),
      ` ${KINDS[kind].label}`);
  const legend = html('span', {class: 'legend'}, Object.keys(MARKS).map(key), html('span', {}, '╌╌ widest threshold'));
  return [html('div', {class: 'choices'}, VIEWS.map(choice), legend), plots];
}
