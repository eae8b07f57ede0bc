# Every threshold of gpuconform. docs/pass-rule.md says how they are used, src/oracle/README.md and
# src/oracle/rows/README.md derive them, and docs/measurements.md has their margins.
# This file is compiled in, so editing an installed copy has no effect. Give your own file with --tolerances: it is laid
# over this one, and needs only what it changes.
version: 1

gemm:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, gelu: 256}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, gelu: 256}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             gelu: 256}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             gelu: 256}
  e4m3:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             gelu: 256, short_sum: 0.5, fast_sum: 1}
  e5m2:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             gelu: 256, short_sum: 0.5, fast_sum: 1}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
syrk:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
spmv:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
spmm:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
spgemm:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
conv_backward_filter:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
  transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}
conv_forward:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, gelu: 256}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, gelu: 256}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             gelu: 256,
             transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             gelu: 256,
             transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
  transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}
conv_backward_data:
  float:    {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  double:   {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8}
  half:     {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}}
  bfloat16: {scaled: 4, rms: 0.5, worst_case: 2, versus_plain_sum: 8, drift: 0.125, drift_on_equal_signs: 1, partials: 1,
             transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}}
  tf32:     {scaled: 4, rms: 0.5, worst_case: 2}
  transform: {fft: 64, winograd3: 1000, winograd5: 100000, winograd3_tf32: 250000, winograd5_tf32: 25000000, peak: 16}
modulus:
  float:    {ulp: 0}
  double:   {ulp: 0}
  half:     {ulp: 0}
  bfloat16: {ulp: 0}
int_divide:
  float:    {ulp: 0}
  double:   {ulp: 0}
  half:     {ulp: 0}
  bfloat16: {ulp: 0}
reduce:
  all: {units: 4}
scan:
  all: {units: 4}
softmax:
  all: {units: 4}
layer_norm:
  all: {units: 4}
rms_norm:
  all: {units: 4}
attention:
  all: {units: 4, rms: 1}
unary:
  all: {exp: 4, expm1: 4, log: 4, log1p: 4, sin: 4, cos: 4, tanh: 4, erf: 4, sqrt: 0, rsqrt: 4, sigmoid: 4, silu: 4, gelu: 4,
        gelu_tanh: 4, relu: 0, sign: 0, fast_math: 1}

# The last match wins. For example:
#   - {op: gemm, precision: float, subject: "legacy_*", relative: 1e-5, reason: "matches our old test suite"}
overrides:
  - {op: unary, precision: float, subject: cuda_math, reason: "the bounds in CUDA's programming guide",
     exp: 2, expm1: 1, log: 1, log1p: 1, sin: 2, cos: 2, tanh: 2, erf: 2, rsqrt: 2}
  - {op: unary, precision: double, subject: cuda_math, reason: "the bounds in CUDA's programming guide",
     exp: 1, expm1: 1, log: 1, log1p: 1, sin: 2, cos: 2, tanh: 1, erf: 2, rsqrt: 1}
