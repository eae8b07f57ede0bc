// Puts the sections on the page, and keeps them in step with the filter.

function show(selector, content) {
  const place = document.querySelector(selector);
  place.replaceChildren();
  fill(place, {}, [content]);
  place.closest('section')?.toggleAttribute('hidden', !content);
}

function showFiltered() {
  const verdicts = filteredVerdicts();
  const counts = countKinds(verdicts);
  const isFiltered = verdicts !== allVerdicts;
  show('#matches', isFiltered && `${withCommas(verdicts.length)} of ${withCommas(allVerdicts.length)} match`);
  show('a[href="#failures"]', ['Failures ', tag(withCommas(counts.fail))]);
  show('a[href="#known"]', ['Known faults ', tag(withCommas(counts.known))]);
  show('#grid > div', resultGrid(verdicts));
  show('#bits > div', bitsChart(verdicts));
  show('#errors > div', errorChart(verdicts));
  show('#failures > div', causeList(verdicts, 'fail'));
  show('#known > div', causeList(verdicts, 'known'));
  show('#remarks > div', remarkList(verdicts));
  show('#kernels > div', kernelList(verdicts));
}

document.title = `${data.outcome.title} · gpuconform`;
show('#run', runLine());
show('#outcome', outcomeBanner());
show('#machine > div', machineFacts());
show('#untested > div', untestedList());
showFiltered();
onFilterChange(showFiltered);
