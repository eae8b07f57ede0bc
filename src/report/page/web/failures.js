// Failures and known faults: by cause, then by subject and op, then one by one.

const MOST_CAUSES = 30;

function badMap({rows, columns, cells}) {
  const width = cells[0].length;
  const squares = Array(10).fill('');
  cells.forEach((row, y) => [...row].forEach((digit, x) => squares[digit] += `M${x} ${y}h.9v.9h-.9z`));
  // A cell with a single bad element must stand out from a clean one.
  const shades = squares.map((d, share) => share > 0 && d && svg('path', {d, opacity: 0.35 + share / 18}));
  const side = (count) => Math.max(120 * count / Math.max(width, cells.length), 16);
  const size = `${withCommas(rows)} × ${withCommas(columns)}`;
  const attributes = {
    'viewBox': `0 0 ${width - 0.1} ${cells.length - 0.1}`,
    'width': side(width),
    'height': side(cells.length),
    'preserveAspectRatio': 'none',
    'role': 'img',
    'aria-label': `Map of the bad elements in the ${size} output`,
  };
  return html('figure', {class: 'map'}, svg('svg', attributes, shades), html('figcaption', {}, size));
}

function rerunLine(command) {
  const code = html('code', {}, command);
  const button = html('button', {'class': 'button', 'aria-live': 'polite', 'click': copy}, 'Copy');
  async function copy() {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = 'Copied';
    } catch {  // browsers refuse pages that come over plain HTTP
      getSelection().selectAllChildren(code);
      button.textContent = 'Press Ctrl+C';
    }
    setTimeout(() => button.textContent = 'Copy', 2000);
  }
  return html('div', {class: 'rerun'}, code, button);
}

function traceLines({kernels = [], counters = {}}) {
  const line = (label, name, figure) => html('p', {class: 'faint'}, label, html('code', {}, name), `: ${figure}`);
  const time = (seconds) => `${withCommas(seconds * 1e6)} µs`;
  return [
    kernels.map(
        ({name, launches, seconds}) =>
            line('kernel ', name, `${time(seconds)} in ${plural(launches, 'launch', 'launches')}`)),
    Object.entries(counters).map(([name, value]) => line('counter ', name, withCommas(value))),
  ];
}

function evidenceLines(verdict, record) {
  if (!record) {
    return [
      verdict.error !== null && verdict.threshold !== null && html('p', {}, errorAndThreshold(verdict)),
      faint('The page has no room for the details of this one. The records hold them.'),
    ];
  }
  // The reason of a known fault is the heading of its group.
  const lines = [verdict.kind === 'fail' && record.reason, ...record.details ?? []].filter(Boolean);
  return [lines.length > 0 && html('p', {}, lines.join('\n')), traceLines(record)];
}

function failureEntry(verdict) {
  const record = recordOf(verdict);
  const rerun = rerunOf(verdict);
  const explanation = verdict.kind === 'fail' ? verdict.note : record?.explanation;
  const tags = [verdict.variant, verdict.device && `device ${verdict.device}`].filter(Boolean);
  return html(
      'article', {class: 'failure'},
      html(
          'div', {},
          html('p', {}, html('code', {}, html('strong', {}, verdict.case)), tags.map((it) => [' ', tag(it)])),
          explanation && html('p', {class: 'toned'}, `Likely cause: ${explanation}`), evidenceLines(verdict, record),
          rerun && rerunLine(rerun)),
      record?.map?.cells[0] && badMap(record.map));
}

function findingEntry(verdicts) {
  const {subject, op} = verdicts[0];
  const devices = distinct(verdicts, (verdict) => verdict.device).filter(Boolean);
  const heading = html(
      'h4', {}, `${subject}, ${op}`, tag(plural(verdicts.length, 'verdict')),
      devices.length > 0 && tag(`on device${devices.length > 1 ? 's' : ''} ${devices.join(', ')}`));
  return html('div', {class: 'finding'}, heading, paged(verdicts, failureEntry, {first: 1, noun: 'verdict'}));
}

function causeOf({kind, status, cause, note}) {
  if (kind === 'known') return note;
  if (status === 'fail') return cause || 'cause unknown';
  return cause ? `${status}: ${cause}` : status;
}

const byCause = (verdicts, kind) => largestFirst(groupBy(ofKind(verdicts, kind), causeOf));

function causeCard(verdicts) {
  const {kind} = verdicts[0];
  const findings = largestFirst(groupByBoth(verdicts, (it) => it.op, (it) => it.subject));
  const heading = html(
      'h3', {class: 'toned'}, html('span', {}, `${KINDS[kind].sign} ${causeOf(verdicts[0])}`),
      html('span', {}, plural(verdicts.length, 'verdict')));
  return html(
      'div', {class: `card cause ${kind}`}, heading, paged(findings, findingEntry, {first: 3, noun: 'finding'}));
}

function causeList(verdicts, kind) {
  const causes = byCause(verdicts, kind);
  return causes.length === 0 ? faint('None.') : paged(causes, causeCard, {first: MOST_CAUSES, noun: 'cause'});
}
