# Faults of libraries that gpuconform cannot fix. A failure that matches an entry is reported as known_fault and keeps
# the run green; --strict fails it. docs/known-faults.md describes the keys, and docs/findings.md the evidence.
version: 1
faults:
  - op: spmm
    subject: [cusparse, "cusparse_alg1*"]
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {n: ">= 1048561", layout: col}
    reason: SpMM returns success and a wrong result from 1,048,561 dense columns
  - op: spmm
    subject: "cusparse_alg1*"
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {n: ">= 1048561", layout: row}
    reason: SpMM returns success and a wrong result from 1,048,561 dense columns
  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: engine17
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: engine 17 is a Winograd engine, but its numerical notes do not say so
