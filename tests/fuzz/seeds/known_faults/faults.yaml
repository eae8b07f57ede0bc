version: 1
faults:
  - op: spmm
    precision: float
    subject: [cusparse*, mine]
    variant: "*"
    device: "*H100*"
    status: [fail, crash]
    library: cusparse
    from: 12.6
    through: 12.6.3
    when: {n: ">= 1048561", layout: [col, "!= row"], alpha: "< 2"}
    reason: wide results
  - {op: conv_backward_filter, subject: "*", when: {stride: "> 1", flip: true}, reason: strides}
