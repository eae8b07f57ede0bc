# Every threshold of gpuconform. docs/pass-rule.md and docs/narrow-types.md define them and say how they were measured.
# A file given with --tolerances is laid over this one, so it needs only what it changes.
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

# The last match wins. For example:
#   - {op: gemm, precision: float, subject: "legacy_*", relative: 1e-5, reason: "matches our old test suite"}
overrides: []
