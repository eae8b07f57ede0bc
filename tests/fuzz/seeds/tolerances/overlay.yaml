version: 1
conv_backward_filter:
  float: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  tf32: {scaled: 4}
  transform: {fft: 64, winograd3: 1e3}
modulus:
  double:
    ulp: 0
overrides:
  - {op: gemm, precision: float, subject: "legacy_*", relative: 1e-5, reason: old}
