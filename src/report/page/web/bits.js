// The bits that each subject and variant keeps.

function bitsGauge(verdicts, precision) {
  const bits = Float64Array.from(verdicts.map((verdict) => verdict.bits)).sort();
  const [least, median, most] = [bits[0], bits[(bits.length - 1) >> 1], bits.at(-1)];
  const x = (value) => `${100 * Math.max(value, 0) / precision.bits}%`;
  const label = `${precision.name}: from ${least.toFixed(1)} to ${most.toFixed(1)} of ${precision.bits} bits in ` +
      plural(bits.length, 'verdict');
  const chart =
      svg('svg', {'role': 'img', 'aria-label': label}, svg('rect', {width: x(median), height: '100%'}),
          svg('line', {x1: x(least), x2: x(most), y1: '50%', y2: '50%'}),
          svg('line', {x1: x(least), x2: x(least), y1: '15%', y2: '85%'}));
  return html('span', {class: 'gauge', title: label}, chart, median.toFixed(1));
}

function subjectBits(precisions, [subject, verdicts]) {
  const bitsRow = (element, label, some) =>
      html(element, {class: 'bits-row'}, html('span', {}, label), perPrecision(precisions, some, bitsGauge, 'span'));
  const variants = distinct(verdicts, (verdict) => verdict.variant);
  if (variants.length === 1) return bitsRow('div', breakable(nameOf(verdicts[0])), verdicts);
  const summary = bitsRow('summary', [breakable(subject), ' ', tag(plural(variants.length, 'variant'))], verdicts);
  const details = html('details', {}, summary);
  const variantRow = ([variant, ofVariant]) => bitsRow('div', breakable(variant), ofVariant);
  const addVariants = () => details.append(
      paged(byName(verdicts, 'variant'), variantRow, {first: 25, noun: 'variant', className: 'variants'}));
  summary.addEventListener('click', addVariants, {once: true});
  return details;
}

function bitsCard([op, verdicts]) {
  const precisions = precisionsIn(verdicts);
  const scales = precisions.map(({name, bits}) => html('span', {class: 'faint'}, `${name}, of ${bits}`));
  return html(
      'div', {class: precisions.length > 2 ? 'card spanning' : 'card'},
      html('div', {class: 'bits-row'}, html('h3', {}, op), scales),
      paged(byName(verdicts, 'subject'), (it) => subjectBits(precisions, it), {first: 25, noun: 'subject'}));
}

function bitsChart(verdicts) {
  const measured = verdicts.filter((verdict) => verdict.bits !== null);
  if (measured.length === 0) return faint('No product on random signs was judged.');
  return html('div', {class: 'masonry wide'}, byOp(measured).map(bitsCard));
}
