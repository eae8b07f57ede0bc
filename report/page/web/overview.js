// The top of the page. It always tells of the whole run, whatever the filter.

function runLine() {
  return [html('strong', {}, 'gpuconform'), data.run];
}

function outcomeBanner() {
  const {tone, title, summary, warnings} = data.outcome;
  const totals = Object.entries(countKinds(allVerdicts)).map(([kind, count]) => {
    const {sign, label} = KINDS[kind];
    return html(
        'div', {class: count > 0 ? kind : 'untested'}, html('strong', {class: 'toned'}, withCommas(count)),
        `${sign} ${label}`);
  });
  return html(
      'div', {class: `card outcome ${tone}`},
      html('div', {}, html('h1', {}, `${KINDS[tone]?.sign ?? '!'} ${title}`), html('p', {}, summary)),
      html('div', {class: 'totals'}, totals), bullets(warnings));
}

const bullets = (lines) => lines.length > 0 && html('ul', {}, lines.map((line) => html('li', {}, line)));
const factList = (facts) =>
    html('dl', {class: 'facts'}, facts.map(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]));

function machineFacts() {
  const folded = (title, facts) => facts.length > 0 && html('details', {}, html('summary', {}, title), factList(facts));
  return [
    factList(data.machine),
    folded('Library paths', data.libraryPaths),
    folded('Tolerances', Object.entries(data.tolerances).map(([name, value]) => [name, String(value)])),
  ];
}

function reasonList(verdicts, first) {
  const line = (group) => counted(
      group.length, group[0].note, ' ',
      tag(`${group[0].status}: ${shortList(distinct(group, (verdict) => verdict.subject))}`));
  const groups = largestFirst(groupBy(verdicts, (verdict) => `${verdict.status} ${verdict.note}`));
  return paged(groups, line, {first, noun: 'reason'});
}

function untestedList() {
  const untested = ofKind(allVerdicts, 'untested');
  if (untested.length + data.outcome.gaps.length === 0) return faint('No recorded test was skipped or unsupported.');
  return [bullets(data.outcome.gaps), reasonList(untested, 3)];
}

function remarkList(verdicts) {
  const remarked = ofKind(verdicts, 'pass').filter((verdict) => verdict.note);
  return remarked.length > 0 && html('div', {class: 'card'}, reasonList(remarked, 5));
}
