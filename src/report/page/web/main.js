// Puts the sections on the page, and keeps them in step with the filter.

const SECTIONS = {
  grid: resultGrid,
  bits: bitsChart,
  errors: errorChart,
  failures: (verdicts) => causeList(verdicts, 'fail'),
  known: (verdicts) => causeList(verdicts, 'known'),
  remarks: remarkList,
  kernels: kernelList,
};

function show(selector, content) {
  const place = document.querySelector(selector);
  place.replaceChildren();
  fill(place, {}, [content]);
  place.closest('section')?.toggleAttribute('hidden', !content);
}

const MOST_WITHOUT_PAUSE = 75000;
let latestDrawing = 0;

/** On a large run it pauses between sections, so that the browser can paint and a newer filter can take over. */
async function showFiltered() {
  const drawing = ++latestDrawing;
  const main = document.querySelector('main');
  main.ariaBusy = 'true';
  const verdicts = filteredVerdicts();
  const counts = countKinds(verdicts);
  const isFiltered = verdicts !== allVerdicts;
  show('#matches', isFiltered && `${withCommas(verdicts.length)} of ${withCommas(allVerdicts.length)} match`);
  show('nav [href="#failures"]', ['Failures ', tag(withCommas(counts.fail))]);
  show('nav [href="#known"]', ['Known faults ', tag(withCommas(counts.known))]);
  for (const [id, render] of Object.entries(SECTIONS)) {
    show(`#${id} > div`, render(verdicts));
    if (verdicts.length <= MOST_WITHOUT_PAUSE) continue;
    await new Promise((resume) => setTimeout(resume));
    if (drawing !== latestDrawing) return;
  }
  main.ariaBusy = 'false';
}

document.title = `${data.outcome.title} · gpuconform`;
show('#run', runLine());
show('#outcome', outcomeBanner());
show('#machine > div', machineFacts());
show('#untested > div', untestedList());
showFiltered();
onFilterChange(showFiltered);
