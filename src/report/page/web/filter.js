// The filter box and its language: word, -word, field:value, and "quoted text".

const FIELDS = ['op', 'precision', 'subject', 'variant', 'status', 'cause', 'class', 'device'];
const SEARCHED = [...FIELDS, 'case', 'note'];
const TERM = new RegExp(`(-?)(?:(${FIELDS.join('|')}):)?(?:"((?:[^"]|"")*)"|(\\S+))`, 'g');

const filterBox = document.getElementById('filter');

function testOf([, minus, field, quoted, word]) {
  const value = quoted?.replaceAll('""', '"') ?? word;
  const pattern = new RegExp(value.replace(/\W/g, '\\$&'), 'i');
  const mentions = (verdict) =>
      SEARCHED.some((name) => pattern.test(verdict[name])) || verdict.kernels.some((name) => pattern.test(name));
  const matches = field ? (verdict) => verdict[field] === value : mentions;
  return minus ? (verdict) => !matches(verdict) : matches;
}

function filteredVerdicts() {
  return [...filterBox.value.matchAll(TERM)].reduce((verdicts, term) => verdicts.filter(testOf(term)), allVerdicts);
}

/** Filters by whole values, such as {op: 'gemm'}. */
function filterBy(values) {
  const asWord = (value) => /^[^\s"]+$/.test(value) ? value : `"${value.replaceAll('"', '""')}"`;
  filterBox.value = Object.entries(values).map(([field, value]) => `${field}:${asWord(value)}`).join(' ');
  filterBox.dispatchEvent(new Event('change'));
  filterBox.focus({preventScroll: true});
}

function onFilterChange(listener) {
  let pause;
  let applied = '';
  const apply = () => {
    // Leaving the box is a change too, and must not rebuild what is being clicked.
    if (filterBox.value === applied) return;
    applied = filterBox.value;
    listener();
  };
  filterBox.addEventListener('change', apply);
  filterBox.addEventListener('input', () => {
    clearTimeout(pause);
    pause = setTimeout(apply, 150);
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === filterBox) return;
    event.preventDefault();
    filterBox.select();
  });
}
