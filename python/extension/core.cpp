// gpuconform._core: the suite's own rule, on arrays in host memory. _core.pyi describes it.

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cfenv>
#include <future>

#include "gpuconform/ops/input_error.h"
#include "src/engine/check.h"
#include "src/inputs/given_call.h"
#include "src/oracle/reference.h"
#include "src/support/text_file.h"

namespace gpuconform {
namespace {

namespace nb = nanobind;

using Values = nb::ndarray<nb::ro, nb::device::cpu>;
using CsrIndices = nb::ndarray<const CsrIndex, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using PythonPattern = std::tuple<Index, Index, CsrIndices, CsrIndices>;
using PythonArray = std::tuple<std::string, Values, std::optional<PythonPattern>>;

// It views the caller's memory, which nothing writes.
GivenArray givenOf(const PythonArray& given) {
  const auto& [type, values, pattern] = given;
  const Layout layout{{values.shape_ptr(), values.shape_ptr() + values.ndim()},
                      {values.stride_ptr(), values.stride_ptr() + values.ndim()}};
  const Array array(parseName<Precision>(type, "type"), layout,
                    static_cast<std::byte*>(const_cast<void*>(values.data())));
  if (!pattern) return {array};
  const auto& [rows, columns, indptr, indices] = *pattern;
  return {array.viewedAs(
      std::make_shared<const CsrPattern>(CsrPattern{rows,
                                                    columns,
                                                    {indptr.data(), indptr.data() + indptr.size()},
                                                    {indices.data(), indices.data() + indices.size()}}))};
}

struct Outcome {
  Verdict verdict;
  std::string generatedCase;
};

Outcome outcomeOf(const GivenCall& call, const Traits& traits, const std::optional<std::string>& tolerancesFile) {
  static const Tolerances kBuiltIn;
  Tolerances tolerances = kBuiltIn;
  if (tolerancesFile) tolerances.overlay(readTextFile(*tolerancesFile), *tolerancesFile);
  ReadCall read = readCall(call);
  std::optional<double> bits;
  const auto measureBits = [&](const Reference& reference, const Judgement& judgement) {
    bits = bitsInCommon(reference.expected(), judgement.values, outputTypeOf(read.anyCase));
  };
  Verdict verdict = withPlace(call.wording.result, [&] {
    return checkResult(read.anyCase, std::move(read.operands), read.result, tolerances, traits, measureBits);
  });
  verdict.bits = bits;
  skipIfEmpty(read.anyCase, verdict);
  return {std::move(verdict), read.textWithoutSources};
}

// A thread of its own has none of the caller's settings, such as flushing to zero, and a pool of OpenMP threads that
// is alive even after a fork.
Outcome outcomeOnFreshThread(const GivenCall& call, const Traits& traits,
                             const std::optional<std::string>& tolerancesFile) {
  const nb::gil_scoped_release released;
  return std::async(std::launch::async,
                    [&] {
                      std::fesetenv(FE_DFL_ENV);
                      return outcomeOf(call, traits, tolerancesFile);
                    })
      .get();
}

nb::dict fieldsOf(const Outcome& outcome) {
  const Verdict& verdict = outcome.verdict;
  nb::dict fields;
  fields["op"] = verdict.op;
  fields["precision"] = std::string(nameOf(verdict.precision));
  fields["case"] = outcome.generatedCase;
  fields["arithmetic"] = std::string(nameOf(verdict.traits.arithmetic));
  fields["status"] = std::string(nameOf(verdict.status));
  fields["reason"] = verdict.reason;
  fields["error"] = verdict.error;
  fields["threshold"] = verdict.threshold;
  fields["blind_spot"] = verdict.status == Status::kPass ? verdict.blindSpot : std::nullopt;
  fields["bits"] = verdict.bits;
  fields["cause"] = verdict.cause ? std::optional(verdict.cause->id) : std::nullopt;
  fields["evidence"] =
      verdict.status == Status::kPass ? fmt::format("  {}\n", describePass(verdict)) : describe(verdict);
  return fields;
}

nb::dict judgeCall(const std::string& op, const std::string& settings, const PythonArray& actual,
                   const std::vector<PythonArray>& inputs, const std::optional<PythonArray>& old,
                   const std::map<std::string, PythonArray>& further, const std::string& arithmetic, int splits,
                   bool atomics, bool flushesToZero, bool mayLoseNan,
                   const std::optional<std::string>& tolerancesFile) {
  expect(splits >= 1, "splits is below 1; a sum has at least one part");
  const Traits traits{.arithmetic = parseName<Arithmetic>(arithmetic, "arithmetic"),
                      .atomics = atomics,
                      .flushesToZero = flushesToZero,
                      .mayLoseNan = mayLoseNan,
                      .splits = splits};
  GivenCall call{.op = op,
                 .settings = settings,
                 .result = givenOf(actual),
                 .isLogical = true,
                 .wording = {"actual", "the inputs are given by position, after the result", "leave old out",
                             "give it as old", "give it by that name"}};
  std::ranges::transform(inputs, std::back_inserter(call.inputs), givenOf);
  if (old) call.old = givenOf(*old);
  for (const auto& [name, array] : further) call.further.emplace(name, givenOf(array));
  return fieldsOf(outcomeOnFreshThread(call, traits, tolerancesFile));
}

void translateInputError(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

}  // namespace
}  // namespace gpuconform

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's
NB_MODULE(_core, module) {
  using nanobind::arg;
  nanobind::register_exception_translator(gpuconform::translateInputError);
  module.def("judge", gpuconform::judgeCall, arg("op"), arg("settings"), arg("actual"), arg("inputs"),
             arg("old").none(), arg("further"), arg("arithmetic"), arg("splits"), arg("atomics"), arg("flush_to_zero"),
             arg("may_lose_nan"), arg("tolerances").none());
}
