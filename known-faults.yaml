# Faults of libraries that gpuconform cannot fix. A failure that matches an entry is reported as known_fault and keeps
# the run green; --strict fails it. docs/records.md describes the keys, and docs/findings.md the evidence.
# This file is compiled in, so editing an installed copy has no effect. Add your own entries with --known-faults.
version: 1
faults:
  # These return success. The fix is in cuSPARSE 12.7.3.
  - op: spmm
    precision: all
    subject: cusparse
    library: cusparse
    from: 12.6.3
    through: 12.7.2
    when: {n: ">= 1048561", layout: col}
    reason: SpMM with ALG1 is wrong from 1,048,561 dense columns (CUSPARSE-2301, fixed in Toolkit 13.1 Update 1)

  - op: spmm
    precision: all
    subject: "cusparse_alg1*"
    library: cusparse
    from: 12.6.3
    through: 12.7.2
    when: {n: ">= 1048561"}
    reason: SpMM with ALG1 is wrong from 1,048,561 dense columns (CUSPARSE-2301, fixed in Toolkit 13.1 Update 1)

  - op: spmm
    precision: double
    subject: [cusparse, "cusparse_alg2*"]
    library: cusparse
    from: 12.6.3
    through: 12.7.2
    when: {n: ">= 4194241"}
    reason: SpMM with ALG2 is wrong from 4,194,241 dense columns (CUSPARSE-2301, fixed in Toolkit 13.1 Update 1)

  - op: spmm
    precision: float
    subject: [cusparse, "cusparse_alg2*"]
    library: cusparse
    from: 12.6.3
    through: 12.7.2
    when: {n: ">= 8388481"}
    reason: SpMM with ALG2 is wrong from 8,388,481 dense columns (CUSPARSE-2301, fixed in Toolkit 13.1 Update 1)

  # Matrices that start at an odd element are safe, but under fence=end the case does not say where they start.
  - op: spmm
    precision: all
    subject: "cusparse_alg3*"
    status: crash
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {layout: row, n: multiple of 2, ld_pad: no multiple of 2}
    reason: SpMM with ALG3 makes a misaligned access on rows of even length with an odd leading dimension (probably CUSPARSE-2380)

  - op: spmm
    precision: [float, half, bfloat16]
    subject: "cusparse_alg3*"
    status: crash
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {layout: row, n: multiple of 4, ld_pad: no multiple of 4}
    reason: SpMM with ALG3 makes a misaligned access on rows of whole vectors of four values, if their leading dimension is not (probably CUSPARSE-2380)

  - op: spmm
    precision: [half, bfloat16]
    subject: cusparse_alg3
    status: crash
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {layout: row, n: multiple of 8, ld_pad: no multiple of 8}
    reason: SpMM with ALG3 makes a misaligned access on rows of whole vectors of eight values, if their leading dimension is not (probably CUSPARSE-2380)

  - op: spmm
    subject: "cusparse_alg3*"
    cause: not_repeatable
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {k: "> 16384"}
    reason: SpMM with ALG3 gives other bits from run to run from k = 16,385, though its manual promises the same

  - op: spmm
    precision: all
    subject: [cusparse, "cusparse_alg1*", "cusparse_alg3*"]
    cause: infinity_to_nan
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    reason: SpMM with ALG1 and ALG3 turns some infinite results into NaN

  - op: conv_backward_filter
    subject: cudnn_graph
    variant: engine4
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {layout: nhwc, groups: "> 1", k: same as groups, h: 1, w: "> 1"}
    reason: engine 4 returns success and a wrong result on a 1-D NHWC convolution with one filter in each of several groups

  - op: conv_backward_filter
    subject: cudnn_graph
    variant: engine4
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {layout: nhwc, groups: "> 1", k: same as groups, w: 1, h: "> 1"}
    reason: engine 4 returns success and a wrong result on a 1-D NHWC convolution with one filter in each of several groups

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine37, engine38]
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {k: ">= 2097121"}
    reason: engines 37 and 38 return success and a wrong result from 2,097,121 filters

  # The limit is on c * r * s, with c rounded up to a multiple of 8 (engines 33 and 49) or 4 (34 and 50). Conditions
  # cannot multiply, so these four entries cover the cases where one size passes it alone.
  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine33, engine49]
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {c: ">= 16776961"}
    reason: these engines accept a filter of over 16,776,960 weights, and then fail to run

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine34, engine50]
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {c: ">= 8388481"}
    reason: these engines accept a filter of over 8,388,480 weights, and then fail to run

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine33, engine34, engine49, engine50]
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {r: ">= 2097121"}
    reason: these engines accept a filter of 2,097,121 taps, and then fail to run

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine33, engine34, engine49, engine50]
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {s: ">= 2097121"}
    reason: these engines accept a filter of 2,097,121 taps, and then fail to run

  # Many shapes are safe. A wrong value still fails.
  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine61, engine67]
    status: crash
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {offset: no multiple of 4}
    reason: engines 61 and 67 accept tensors that are not aligned to 16 bytes, and make a misaligned access

  # The limit is on the weights of all filters together. These three entries cover the cases where c and k pass it.
  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: engine0
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1}
    reason: engine 0 accepts a gradient of over 2^32 elements, and then fails to run

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine1, engine20, engine34, engine50]
    status: crash
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1}
    reason: these engines accept a gradient of over 2^32 elements, and make an illegal access

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: engine62
    cause: never_written
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1, layout: nchw}
    reason: engine 62 returns success, and leaves 2^32 elements of a larger gradient unwritten

  # The other two convolutions on such a filter.
  - op: conv_forward
    precision: float
    subject: cudnn_graph
    variant: [engine0, engine2, engine28]
    status: crash
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1, layout: nchw}
    reason: these engines accept a filter of over 2^32 elements, and make an illegal access

  - op: conv_forward
    precision: float
    subject: cudnn_graph
    variant: [engine35, engine46]
    status: [fail, crash]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1, layout: nchw}
    reason: these engines accept a filter of over 2^32 elements, and are wrong past 2^31 of them or make an illegal access

  - op: conv_backward_data
    precision: float
    subject: cudnn_graph
    variant: [engine0, engine1, engine25]
    status: crash
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1, layout: nchw}
    reason: these engines accept a filter of over 2^32 elements, and make an illegal access

  - op: conv_backward_data
    precision: float
    subject: cudnn_graph
    variant: [engine27, engine60]
    status: [fail, crash]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1, layout: nchw}
    reason: these engines accept a filter of over 2^32 elements, and give NaN or make an illegal access

  - op: conv_backward_data
    precision: float
    subject: cudnn_graph
    variant: [engine58, engine65]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 65536", k: "> 65536", groups: 1, layout: nchw}
    reason: these engines accept a filter of over 2^32 elements, and give NaN

  - op: conv_backward_data
    precision: float
    subject: cudnn_graph
    variant: [engine1, engine2]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {n: "> 4096", c: ">= 256", h: ">= 64", w: ">= 64", stride: "> 1", beta: 0, layout: nchw}
    reason: engines 1 and 2 return success, and leave old values in 2^32 elements of a larger gradient

  # Near the least value of GELU, a tiny error of the output needs a much larger one of the sum to explain it.
  - op: gemm
    precision: double
    subject: cublaslt
    max_error: 5e-5
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {activation: gelu}
    reason: GELU in double has 0.79788456 for the root of 2 / pi, so it keeps about 32 bits

  - op: gemm
    precision: int8
    subject: cublaslt
    variant: "algo20*"
    status: crash
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {fence: end, n: no multiple of 64}
    reason: algorithm 20 reads past the end of B where its last tile is not full

  # Those with within_class keep intermediate results in 16 bits, though they are asked to compute in float.
  - op: gemm
    precision: [half, bfloat16, e4m3, e5m2]
    subject: [cublas_ex, cublaslt]
    variant: ["", best_fit, algo66_heuristic, algo66]
    within_class: narrow_partials
    library: cublas
    from: 13.1.0
    through: 13.1.0
    when: {beta: 1, out: [half, bfloat16]}
    reason: with beta = 1, some kernels for Hopper round the product to the output's type before they add C

  - op: gemm
    precision: [e4m3, e5m2]
    subject: cublaslt_fast_accum
    variant: [best_fit, algo66_heuristic, algo66]
    within_class: fast_sum_narrow_partials
    library: cublas
    from: 13.1.0
    through: 13.1.0
    when: {beta: 1, out: [half, bfloat16]}
    reason: with beta = 1, some kernels for Hopper round the product to the output's type before they add C

  - op: gemm
    precision: [half, bfloat16]
    subject: cublaslt
    variant: [best_fit, "algo21*", "algo23*", "algo24*"]
    within_class: narrow_partials
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {bias_axis: != none, out: [half, bfloat16]}
    reason: these algorithms may round the product to the output's type before they add the bias

  - op: gemm
    precision: [half, bfloat16]
    subject: cublaslt
    variant: [best_fit, "algo11*", "algo13*", "algo14*", "algo16*", "algo21_*_compute_type",
              "algo35*", "algo56*"]
    within_class: narrow_partials
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {activation: gelu, out: [half, bfloat16]}
    reason: these algorithms round the value to the output's type before they apply GELU

  # It shows seldom, and by chance. A failure that a fresh worker repeats is not this one.
  - op: spmv
    precision: all
    subject: "cusparse*"
    cause: [intermittent, earlier_case, stray_write]
    max_share: 0.001
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {trans: n, m: ">= 32"}
    reason: SpMV reads a word that an earlier kernel has left in shared memory, and may take it for the start of a row

  # From the last row, the same fault writes past the end of y.
  - op: spmv
    precision: all
    subject: "cusparse*"
    status: crash
    cause: [intermittent, earlier_case]
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {trans: n, m: ">= 32", fence: end}
    reason: SpMV reads a word that an earlier kernel has left in shared memory, and may then write past the end of y

  # These two take a kernel on another stream, so no earlier case can bring them back in a fresh worker.
  - op: spgemm
    subject: "cusparse*"
    status: crash
    cause: intermittent
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {trans: t, k: ">= 32"}
    reason: the conversion to CSC reads what an earlier kernel has left in shared memory, and may run off its end

  - op: spgemm
    subject: "cusparse*"
    cause: intermittent
    max_share: 0.001
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {trans: t, k: ">= 32"}
    reason: the conversion to CSC reads a word that an earlier kernel has left in shared memory, and may take it for the start of a row

  - op: spmv
    precision: [half, bfloat16]
    subject: cusparse_alg2
    within_class: narrow_partials
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {trans: n, beta: != 0, out: [half, bfloat16]}
    reason: ALG2 of SpMV, which ALG3 of SpMM uses for one column, rounds beta times the old value to the output's type

  - op: spmm
    precision: [half, bfloat16]
    subject: cusparse_alg3
    within_class: narrow_partials
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {n: 1, beta: != 0, out: [half, bfloat16]}
    reason: ALG2 of SpMV, which ALG3 of SpMM uses for one column, rounds beta times the old value to the output's type

  - op: spmm
    precision: [half, bfloat16]
    subject: [cusparse, cusparse_alg1, cusparse_alg2]
    within_class: narrow_sum
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {out: [half, bfloat16]}
    reason: SpMM with ALG1 and ALG2 adds up its parts in the 16-bit output

  - op: spmm
    precision: [half, bfloat16]
    subject: [cusparse, cusparse_alg2]
    cause: stray_write
    within_class: narrow_sum
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {out: [half, bfloat16]}
    reason: SpMM with ALG2 writes whole words of 32 bits, which changes a NaN next to its 16-bit results

  # Where two faults meet, neither a cause nor a class describes the result.
  - op: spmm
    precision: [half, bfloat16]
    subject: [cusparse, cusparse_alg1]
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {data: nonfinite, out: [half, bfloat16]}
    reason: SpMM with ALG1 turns some infinite results into NaN, and adds up the others in the 16-bit output

  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: "cudnn_algo0*"
    within_class: narrow_sum
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: algorithm 0 adds up its parts in the 16-bit output

  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: "cudnn_algo3*"
    within_class: narrow_sum
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {groups: "> 1"}
    reason: with several groups, algorithm 3 adds up its parts in the 16-bit output

  - op: conv_backward_filter
    precision: half
    subject: "cudnn_algo1*"
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {layout: nhwc, c: "> 1", groups: same as c}
    reason: on depthwise convolutions in NHWC, algorithm 1 rounds partial sums to half

  # It shows in the tier full. The cases of default pass, so a run of that tier asks whether it is fixed.
  - op: conv_backward_filter
    precision: half
    subject: "cudnn_algo1*"
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {layout: nchw, c: "> 1", groups: same as c, k: same as c}
    reason: on some depthwise convolutions in NCHW, algorithm 1 rounds partial sums to half

  - op: conv_backward_filter
    precision: half
    subject: cudnn_graph
    variant: engine61
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {c: "> 1", groups: same as c}
    reason: on depthwise convolutions, engine 61 rounds partial sums to half

  # Its notes admit a reduction in half, which the class narrow_partials takes for one of 16 parts at most.
  # On long sums of one sign, narrow_sum alone would excuse zeros.
  - op: conv_backward_filter
    precision: half
    subject: cudnn_graph
    variant: engine63
    within_class: narrow_sum
    max_error: 0.05
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {n: "> 16"}
    reason: engine 63 adds up its parts in half, and its error grows with the batch

  # No class of float has sums in half.
  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: engine63
    max_error: 0.05
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {n: "> 16"}
    reason: engine 63 adds up its parts in half, and its error grows with the batch

  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine9, engine10]
    cause: stray_write
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {layout: nhwc, groups: "> 1"}
    reason: engines 9 and 10 write past the end of some gradients with several groups

  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine9, engine10, engine15, engine17, engine18, engine24, engine33, engine37, engine39, engine45, engine47,
              engine49, engine65]
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: != 0}
    reason: these engines round the sum to the output's type before they add the old gradient

  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine37, engine39]
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {alpha: != 1}
    reason: engines 37 and 39 round the sum to the output's type before they apply alpha

  - op: conv_backward_filter
    precision: bfloat16
    subject: cudnn_graph
    variant: [engine15, engine22, engine24, engine25, engine33, engine34, engine45, engine46, engine47, engine48, engine49,
              engine50]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {data: [subnormal, underflow]}
    reason: these engines flush subnormal results to zero

  - op: conv_forward
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine1, engine2, engine3, engine4, engine22, engine23, engine27, engine45, engine47, engine58, engine62]
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: != 0}
    reason: these engines may round the sum to the output's type before they add the old output

  - op: conv_forward
    precision: [half, bfloat16]
    subject: "cudnn_precomp_gemm*"
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: != 0}
    reason: this algorithm may round the sum to the output's type before it adds the old output

  - op: conv_forward
    precision: half
    subject: cudnn_graph
    variant: engine47
    cause: overflow_lost
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    reason: engine 47 gives 0 for a result that overflows to minus infinity

  - op: conv_forward
    precision: float
    subject: cudnn_precomp_gemm_default_math
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {data: nonfinite, groups: "> 1", d: "> 1"}
    reason: in three dimensions, an infinity in one group makes NaN in another

  - op: conv_forward
    precision: bfloat16
    subject: cudnn_graph
    variant: [engine27, engine35, engine45, engine46]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {data: [subnormal, underflow]}
    reason: these engines flush subnormal results to zero

  - op: conv_forward
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: engine71
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {layout: nchw, h: "> 1", t: 1, r: 1, s: 1}
    reason: engine 71 accepts a 1x1 filter in NCHW, and then cannot compile its own kernel

  - op: conv_forward
    precision: [float, half, bfloat16]
    subject: cudnn_graph
    variant: [engine71, engine72]
    cause: alpha_ignored
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {alpha: != 1}
    reason: engines 71 and 72 accept any alpha, and compute as if it were 1

  - op: conv_forward
    precision: [float, half, bfloat16]
    subject: cudnn_graph
    variant: [engine71, engine72]
    cause: beta_ignored
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {beta: != 0}
    reason: engines 71 and 72 accept any beta, and compute as if it were 0

  - op: conv_backward_data
    precision: [float, half, bfloat16]
    subject: cudnn_graph
    variant: [engine77, engine78]
    cause: alpha_ignored
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {alpha: != 1}
    reason: engines 77 and 78 accept any alpha, and compute as if it were 1

  - op: conv_backward_data
    precision: [float, half, bfloat16]
    subject: cudnn_graph
    variant: [engine77, engine78]
    cause: beta_ignored
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {beta: != 0}
    reason: engines 77 and 78 accept any beta, and compute as if it were 0

  - op: conv_backward_data
    precision: [half, bfloat16]
    subject: "cudnn_algo0*"
    within_class: narrow_sum
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: algorithm 0 adds up its parts in the 16-bit output

  - op: conv_backward_data
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine1, engine3, engine4, engine5, engine22, engine23, engine24, engine40, engine43, engine46, engine49,
              engine50, engine57, engine59, engine63, engine64, engine67, engine73]
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: != 0}
    reason: these engines may round the sum to the output's type before they add the old gradient

  # No class has both the noise of an FFT and a second rounding. The sum is at most twice the scale of an error, so its
  # rounding and the last one come to 2^-9.
  - op: conv_backward_data
    precision: half
    subject: ["cudnn_fft*", cudnn_graph]
    variant: ["", engine4, engine5]
    max_error: 2e-3
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: != 0, groups: "> 1"}
    reason: with several groups, the FFTs round the sum to half before they add the old gradient

  - op: conv_forward
    precision: half
    subject: ["cudnn_fft*", cudnn_graph]
    variant: ["", engine3, engine4]
    max_error: 2e-3
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: != 0}
    reason: the FFTs may round the sum to half before they add the old output

  - op: conv_backward_data
    precision: half
    subject: cudnn_graph
    variant: engine2
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: engine 2 rounds partial sums to half

  - op: conv_backward_data
    precision: half
    subject: "cudnn_algo1*"
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: algorithm 1 may round partial sums to half

  - op: attention
    precision: [half, bfloat16]
    subject: cudnn
    library: cudnn
    from: 9.14.0
    through: 9.19.0
    when: {scale: "<= 0", mask: != none}
    reason: with a scale of 0 or less, a query that has a masked key gives NaN

  - op: softmax
    precision: [half, bfloat16]
    subject: cudnn
    within_class: narrow_partials
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {log: false}
    reason: the accurate softmax keeps its exponentials in the 16-bit output until it divides them

  - op: softmax
    precision: all
    subject: cudnn
    variant: instance
    cause: stray_write
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {ld_pad: "> 0", m: "> 1"}
    reason: the instance mode ignores the stride between rows

  - op: conv_backward_data
    precision: bfloat16
    subject: cudnn_graph
    variant: [engine24, engine27, engine57, engine58, engine59, engine60, engine64, engine65]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {data: [subnormal, underflow]}
    reason: these engines flush subnormal results to zero

  - op: conv_backward_data
    precision: float
    subject: cudnn_graph
    variant: engine3
    cause: flush_to_zero
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {beta: 1}
    reason: with beta = 1, engine 3 flushes subnormal results to zero

  - op: conv_backward_data
    precision: float
    subject: cudnn_algo1_default_math
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {data: nonfinite, groups: "> 1", d: "> 1"}
    reason: in three dimensions, an infinity in one group makes NaN in another

  - op: conv_backward_data
    precision: float
    subject: cudnn_algo1_default_math
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {data: nonfinite, groups: 1, dilation: "> 1", d: "> 1"}
    reason: in three dimensions with a dilation, an infinity makes NaN in elements that it does not reach

  # Conditions know no common factor, so the first of each two is wider than the fault.
  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: [engine73, engine76]
    status: [timeout, crash]
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: ">= 4", dilation: "> 1"}
    reason: these engines hang or crash where a stride of 3 or more has a factor in common with the dilation

  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: [engine73, engine76]
    status: [timeout, crash]
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: multiple of 3, dilation: multiple of 3}
    reason: these engines hang or crash where a stride of 3 or more has a factor in common with the dilation

  - op: conv_backward_data
    precision: float
    subject: cudnn_algo1_default_math
    status: [timeout, crash]
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: ">= 4", dilation: "> 1"}
    reason: this algorithm picks an engine that hangs or crashes on some strides with a dilation

  - op: conv_backward_data
    precision: float
    subject: cudnn_algo1_default_math
    status: [timeout, crash]
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: multiple of 3, dilation: multiple of 3}
    reason: this algorithm picks an engine that hangs or crashes on some strides with a dilation

  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: ""
    status: crash
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {d: "> 1", stride: multiple of 4, dilation: multiple of 2}
    reason: on some of those shapes, planning an engine divides by zero on the host

  # These three cover the planes on which h * h * w makes a run last about half a minute or more.
  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: engine2
    status: timeout
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: 2, h: ">= 2048", w: ">= 16384"}
    reason: engine 2 takes up to minutes on a large plane with a stride, since its time grows with the height squared

  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: engine2
    status: timeout
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: 2, h: ">= 4096", w: ">= 4096"}
    reason: engine 2 takes up to minutes on a large plane with a stride, since its time grows with the height squared

  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: engine2
    status: timeout
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {stride: 2, h: ">= 16384", w: ">= 1024"}
    reason: engine 2 takes up to minutes on a large plane with a stride, since its time grows with the height squared

  # These two cover the full tier's filters that are padded by their whole length. The longer ones are padded by half.
  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: engine2
    status: timeout
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {r: 65534..262143, pad: ">= 65533"}
    reason: engine 2 takes minutes on a long filter with as much padding, since its time grows with their product

  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: engine2
    status: timeout
    avoid: true
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {s: 65534..262143, pad: ">= 65533"}
    reason: engine 2 takes minutes on a long filter with as much padding, since its time grows with their product

  - op: conv_backward_data
    precision: [float, half, bfloat16]
    subject: cudnn_graph
    variant: [engine24, engine27, engine59, engine60, engine64, engine65]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {flip: true, stride: ">= 3", pad: ">= 2"}
    reason: these engines leave positions unwritten where the padding is wider than a flipped filter, and the stride wider still

  - op: conv_backward_data
    precision: float
    subject: cudnn_algo1_default_math
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {flip: true, stride: ">= 3", pad: ">= 2", dilation: 1, d: 1}
    reason: this algorithm may pick an engine that leaves positions unwritten, with a flipped filter and wide padding

  # The rest need options that only a hunt sets.
  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine1, engine20]
    options: use_tex=1
    status: [fail, crash]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: with the knob USE_TEX, these engines misread values of 16 bits, and read past their end

  - op: conv_backward_filter
    precision: [float, double]
    subject: cudnn_graph
    variant: [engine1, engine20]
    options: use_tex=1
    status: crash
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {groups: "> 1", fence: end}
    reason: with the knob USE_TEX and several groups, these engines read past the end of an operand

  - op: conv_backward_filter
    precision: all
    subject: cudnn_graph
    variant: [engine1, engine20]
    options: use_tex=1
    stress: graph
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {groups: "> 1"}
    reason: with the knob USE_TEX and several groups, a replay from a CUDA graph gives wrong values

  - op: conv_backward_data
    precision: all
    subject: cudnn_graph
    variant: [engine1, engine2, engine25]
    options: use_tex=1
    stress: graph
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {groups: "> 1"}
    reason: with the knob USE_TEX and several groups, a replay from a CUDA graph gives wrong values

  - op: conv_forward
    precision: all
    subject: cudnn_graph
    variant: [engine1, engine2, engine28]
    options: use_tex=1
    stress: graph
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    when: {groups: "> 1"}
    reason: with the knob USE_TEX and several groups, a replay from a CUDA graph gives wrong values

  - op: conv_backward_filter
    precision: [half, bfloat16]
    subject: cudnn_graph
    variant: [engine24, engine47]
    options: split_k=*
    within_class: narrow_sum
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: with the knob SPLIT_K, these engines add up their parts in 16 bits

  - op: conv_backward_filter
    precision: float
    subject: cudnn_graph
    variant: [engine24, engine47]
    options: split_k=*
    max_error: 0.05
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: with the knob SPLIT_K, these engines add up their parts in 16 bits

  - op: conv_forward
    precision: double
    subject: cudnn_graph
    variant: engine2
    options: [tile_size=5, tile_size=6, tile_size=7, tile_size=8]
    status: [fail, crash]
    library: cudnn
    from: 9.14.0
    through: 9.14.0
    reason: engine 2 accepts these tiles in double, and then fails to run or crashes the host

  - op: gemm
    precision: [half, bfloat16]
    subject: cublaslt
    variant: [algo21, algo23, algo24]
    options: splits=*
    within_class: narrow_partials
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {activation: gelu, out: [half, bfloat16]}
    reason: with split-K, these algorithms round the value to the output's type before they apply GELU

  - op: gemm
    precision: [half, bfloat16]
    subject: cublaslt
    variant: algo13
    options: splits=*
    within_class: narrow_partials
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {bias_axis: != none, out: [half, bfloat16]}
    reason: with split-K, algorithm 13 rounds the product to the output's type before it adds the bias

  - op: gemm
    precision: all
    subject: cublaslt
    variant: algo13
    options: splits=*
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {alpha: 0, beta: 1, activation: != none}
    reason: with split-K, alpha = 0 and beta = 1, algorithm 13 leaves out the activation

  - op: gemm
    precision: all
    subject: cublaslt
    variant: algo13
    options: splits=*
    library: cublaslt
    from: 13.1.0
    through: 13.1.0
    when: {alpha: 0, beta: 1, bias_axis: != none}
    reason: with split-K, alpha = 0 and beta = 1, algorithm 13 leaves out the bias

  - op: spmm
    precision: all
    subject: cusparse
    variant: coo
    options: alg=3
    status: crash
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {fence: end}
    reason: COO_ALG3 takes the arrays of the matrix for aligned to more than an element

  - op: spmv
    precision: [half, bfloat16]
    subject: cusparse
    variant: coo
    options: alg=2
    within_class: narrow_partials
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {beta: != 0}
    reason: COO_ALG2 rounds the scaled old output to the output's type

  - op: spmm
    precision: all
    subject: cusparse_alg3
    options: preprocess=true
    cause: not_repeatable
    library: cusparse
    from: 12.6.3
    through: 12.6.3
    when: {k: "> 512"}
    reason: after preprocessing, ALG3 gives other bits from run to run on far shorter rows
