// The distinct kernels behind the checked verdicts.

function kernelList(verdicts) {
  const kernels = new Map();
  // Verdicts that ran the same kernels share one list.
  for (const [names, group] of groupBy(verdicts.filter((it) => it.kind !== 'untested'), (it) => it.kernels)) {
    const failed = countKinds(group).fail;
    for (const name of names) {
      if (!kernels.has(name)) kernels.set(name, {name, verdicts: 0, failed: 0, subjects: new Set()});
      const kernel = kernels.get(name);
      kernel.verdicts += group.length;
      kernel.failed += failed;
      for (const verdict of group) kernel.subjects.add(verdict.subject);
    }
  }
  if (kernels.size === 0) return faint('None traced. A run with --trace records the kernels behind each verdict.');
  const line = (kernel) => counted(
      kernel.verdicts, html('code', {}, kernel.name),
      kernel.failed > 0 &&
          html('span', {class: 'fail toned'}, ` ${KINDS.fail.sign} ${withCommas(kernel.failed)} failed`),
      html('small', {}, shortList([...kernel.subjects])));
  const sorted =
      [...kernels.values()].sort((left, right) => right.failed - left.failed || right.verdicts - left.verdicts);
  return html(
      'div', {class: 'card'}, html('h3', {}, `${plural(kernels.size, 'distinct kernel')}, with the verdicts on each`),
      paged(sorted, line, {first: 15, noun: 'kernel'}));
}
