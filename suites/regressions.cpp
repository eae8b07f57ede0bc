#include "fixtures/case_sets.h"

// Cases from public fault reports, and our own findings. What takes a faulty subject or reference is in tests/core/.

namespace gpuconform {
namespace regression_cases {

void append(std::vector<Case>& cases, const std::vector<Case>& more) {
  cases.insert(cases.end(), more.begin(), more.end());
}

// SYSTEMML-1975: seven false alarms and faults from comparing float on the GPU with double on the CPU, at 1e-5.
std::vector<Case> systemMl1975() {
  std::vector<Case> cases;
  // A fraction from integer data. Direct algorithms match exactly; FFT and Winograd pass in their class.
  append(cases, grid<ConvBackwardFilter>("n=32 c=3 h=64 w=64 k=3 data=int8")
                    .vary({"r=5 s=5", "r=3 s=3"})
                    .vary({"stride=1", "stride=2"})
                    .vary({"pad=0", "pad=1"}));
  // Cancellation, on which a fixed relative threshold raises a false alarm.
  append(cases, grid<Gemm>().vary({"m=32 n=256 k=1966", "m=128 n=128 k=1024 trans=tt"}));
  // X Y' with a sparse X, where a caller dropped the transpose. At the ticket's 0.03, one X in 50 is all zeros.
  append(cases, grid<Gemm>("m=1 n=128 k=128 trans=nt a_density=0.1"));
  append(cases, grid<Spmm>("m=1 k=128 n=128 density=0.1 layout=row"));
  // X'X with a sparse X, where the CPU was the one that was wrong.
  append(cases, grid<Syrk>("n=128 k=128 trans=t density=0.03"));
  append(cases, grid<Spgemm>("m=128 k=128 n=128 trans=t self=true density=0.03"));
  // y rounds to 5/64 in float: 64 and 0 there, 63 and 0.07812479... in double.
  constexpr std::string_view kMatrix = "rule=naive count=4198401 scalar=left x=5 y=0x1.400000e33ca3p-4";
  append(cases, grid<IntDivide>(kMatrix));
  append(cases, grid<Modulus>(kMatrix));
  return cases;
}

// MAHOUT-2003: an illegal address from SpGEMM with unsorted columns, which also failed the next test.
std::vector<Case> mahout2003() {
  return grid<Spgemm>("m=1000 k=1000 n=1000 b_columns=shuffled")
      .only(Precision::kDouble)
      .vary(&Spgemm::density, {0.2, 0.02, 0.002});
}

std::vector<Case> reportedProducts() {
  std::vector<Case> cases;
  append(cases, grid<Gemm>().vary({"m=1 n=1 k=1 a=1024.5 b=1",     // TF32 on by surprise
                                   "m=3 n=3 k=431",                // a tile's remainder
                                   "m=2 n=2 k=20000",              // C read at beta = 0, in the kernel for long sums
                                   "m=8 n=8 k=8 alpha=2 beta=-3",  // state kept between calls
                                   "m=1 n=1 k=1 batch=131072"}));
  append(cases, grid<Syrk>("n=2 k=2 fill=lower alpha=-1 beta=1"));
  append(cases, grid<Spmv>("m=4 k=4 trans=t pattern=antidiagonal"));
  append(cases, grid<ConvBackwardFilter>().vary({"n=1 c=24 h=6 w=6 k=24 r=3 s=3 stride=2 pad=1 groups=24 data=ones",
                                                 "n=100000 c=1 h=2 w=2 k=1 r=2 s=2"}));
  return cases;
}

std::vector<Case> reportedDivisions() {
  std::vector<Case> cases;
  const Settings sides = {"scalar=none", "scalar=left", "scalar=right"};
  append(cases, grid<IntDivide>("count=1")
                    .vary({"x=-4.4 y=0.1", "x=1 y=0.1", "x=169 y=13", "x=2401 y=49", "x=1 y=-2"})
                    .vary(sides));
  append(cases, grid<Modulus>("count=1")
                    .vary({"x=180 y=180", "x=1e9 y=3.141592653589793", "x=1e30 y=1e-30", "x=1 y=inf", "x=-1 y=2",
                           "x=-1 y=1", "x=2 y=-1"})
                    .vary(sides));
  return cases;
}

// What hunts have found in cuDNN's default configurations. tests/gpu/test_found.py has what needs an option.
std::vector<Case> foundByHunts() {
  return grid<ConvBackwardData>("n=1 c=1 h=1 w=1 k=1 r=1 s=1 data=underflow").only(Precision::kBfloat16);
}

// Known faults that the other cases of this tier do not show, so that their entries would look mended.
std::vector<Case> rareKnownFaults() {
  return grid<ConvBackwardData>()
      .only(Precision::kFloat)
      .vary({"n=4 c=1 h=8 w=8 k=2912 r=7 s=1 stride=4 pad=2 flip=true alpha=0.7 beta=1.3",
             "n=84 c=3 d=6 h=16 w=10 k=1 t=2 r=3 s=4 stride=2 pad=0,0,2 dilation=2 data=nonfinite"});
}

std::vector<Case> casesOf(Tier tier, std::uint64_t /*seed*/) {
  std::vector<Case> cases;
  if (tier != Tier::kDefault) return cases;
  for (const auto& group :
       {systemMl1975, mahout2003, reportedProducts, reportedDivisions, foundByHunts, rareKnownFaults})
    append(cases, group());
  return cases;
}

const bool kRegistered = registerCases(casesOf);

}  // namespace regression_cases
}  // namespace gpuconform
