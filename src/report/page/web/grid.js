// Op x precision x subject.

function gridCell(verdicts) {
  const {op, precision, subject} = verdicts[0];
  const counts = countKinds(verdicts);
  const kinds = ['fail', 'known', 'pass', 'untested'].filter((kind) => counts[kind] > 0);
  const [worst] = kinds;
  const checked = verdicts.length - counts.untested;
  const figure = worst === 'untested' ? 'not run' :
      counts[worst] === checked       ? withCommas(checked) :
                                        `${withCommas(counts[worst])} / ${withCommas(checked)}`;
  const label = `${subject}, ${op}, ${precision}: ` +
      kinds.map((kind) => `${withCommas(counts[kind])} ${KINDS[kind].label}`).join(', ');
  const attributes = {
    'class': `cell ${worst}`,
    'title': label,
    'aria-label': label,
    'click': () => filterBy({op, precision, subject})
  };
  return html('td', {}, html('button', attributes, html('span', {}, KINDS[worst].sign), html('span', {}, figure)));
}

function gridCard([op, verdicts]) {
  const precisions = precisionsIn(verdicts);
  const head = [html('h3', {}, op), ...precisions.map(({name}) => name)].map((it) => html('th', {scope: 'col'}, it));
  const row = ([subject, ofSubject]) => html(
      'tr', {}, html('th', {scope: 'row'}, breakable(subject)), perPrecision(precisions, ofSubject, gridCell, 'td'));
  const body = html('tbody', {}, byName(verdicts, 'subject').map(row));
  const table = html('table', {}, html('thead', {}, html('tr', {}, head)), body);
  return html('div', {class: precisions.length > 4 ? 'card spanning' : 'card'}, table);
}

function resultGrid(verdicts) {
  if (verdicts.length === 0) return faint('No verdicts.');
  return html(
      'div', {class: precisionsIn(verdicts).length > 2 ? 'masonry wide' : 'masonry'}, byOp(verdicts).map(gridCard));
}
