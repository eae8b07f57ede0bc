// The top of the page. It always tells of the whole run, whatever the filter.

function runLine() {
  return [html('strong', {}, 'gpuconform'), data.run];
}

function causeLinks() {
  const link = (verdicts) => {
    const {status, cause} = verdicts[0];
    const click = () => {
      filterBy({status, cause});
      document.querySelector('#failures').scrollIntoView();
    };
    return html(
        'button', {class: 'button', click}, `${causeOf(verdicts[0])} `,
        html('strong', {}, withCommas(verdicts.length)));
  };
  const causes = byCause(allVerdicts, 'fail');
  return causes.length > 0 && html('div', {class: 'causes'}, causes.slice(0, MOST_CAUSES).map(link));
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
      html('div', {class: 'totals'}, totals), bullets(warnings), causeLinks());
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
      group.length, breakable(group[0].note),
      html('small', {}, `${group[0].status}: ${shortList(distinct(group, (verdict) => verdict.subject))}`));
  const groups = largestFirst(groupByBoth(verdicts, (it) => it.status, (it) => it.note));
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
