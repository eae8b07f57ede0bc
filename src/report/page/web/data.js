// Unpacks what page_data.cpp packs.

const data = JSON.parse(document.getElementById('data').textContent);

/** What a status means for the run. Each kind has a sign as well as a colour. */
const KINDS = {
  pass: {sign: '✓', label: 'passed'},
  fail: {sign: '✕', label: 'failed'},
  known: {sign: '◆', label: 'known faults'},
  untested: {sign: '–', label: 'not tested'},
};

function unpackVerdicts({texts, columns, kernelLists, kinds}) {
  const kernels = kernelLists.map((list) => list.map((name) => texts[name]));
  const verdicts = [];
  for (let row = 0; row < columns.op.length; ++row) {
    verdicts.push({
      row,
      op: texts[columns.op[row]],
      precision: texts[columns.precision[row]],
      subject: texts[columns.subject[row]],
      variant: texts[columns.variant[row]],
      case: texts[columns.case[row]],
      class: texts[columns.class[row]],
      status: texts[columns.status[row]],
      cause: texts[columns.cause[row]],
      note: texts[columns.note[row]],
      device: texts[columns.device[row]],
      kind: kinds[texts[columns.status[row]]],
      kernels: kernels[columns.kernels[row]],
      terms: columns.terms[row],
      error: columns.error[row],
      threshold: columns.threshold[row],
      bits: columns.bits[row],
    });
  }
  return verdicts;
}

const allVerdicts = unpackVerdicts(data);

const ofKind = (verdicts, kind) => verdicts.filter((verdict) => verdict.kind === kind);
const nameOf = (verdict) => `${verdict.subject} ${verdict.variant}`.trim();
const rerunOf = (verdict) => data.texts[data.columns.rerun[verdict.row]].replace('\0', () => verdict.case);

/** The whole record of a failure, or null if the page had no room for it. */
const recordOf = (verdict) => JSON.parse(data.records[verdict.row] ?? 'null');

function countKinds(verdicts) {
  const counts = {pass: 0, fail: 0, known: 0, untested: 0};
  for (const verdict of verdicts) ++counts[verdict.kind];
  return counts;
}

/** The precisions that some verdicts have, with the length of the significands of their sums. */
function precisionsIn(verdicts) {
  const names = new Set(verdicts.map((verdict) => verdict.precision));
  return data.precisions.filter(({name}) => names.has(name));
}

/** A node for each precision: `render` of its verdicts, or `absent` where it has none. */
function perPrecision(precisions, verdicts, render, absent) {
  const groups = groupBy(verdicts, (verdict) => verdict.precision);
  return precisions.map((it) => groups.has(it.name) ? render(groups.get(it.name), it) : html(absent, {}));
}

/** The verdicts of each op, in the order of the console's table. */
function byOp(verdicts) {
  const groups = groupBy(verdicts, (verdict) => verdict.op);
  return [...groups].sort(([left], [right]) => data.ops.indexOf(left) - data.ops.indexOf(right));
}

/** Puts algo2 before algo10. */
const {compare} = new Intl.Collator('en', {numeric: true});

/** The verdicts of each value of a field, in the order of the values. */
function byName(verdicts, field) {
  return [...groupBy(verdicts, (verdict) => verdict[field])].sort(([left], [right]) => compare(left, right));
}
