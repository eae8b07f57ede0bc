#include "src/report/records.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>

#include "gpuconform/ops/input_error.h"

namespace gpuconform {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::string asLine(const OrderedJson& object) {
  return object.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

template <class T>
OrderedJson orNull(const std::optional<T>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

OrderedJson headerLine(const RunHeader& header) {
  OrderedJson libraries = OrderedJson::array();
  for (const auto& library : header.libraries) {
    libraries.push_back({{"name", library.name}, {"version", library.version}, {"path", library.path}});
  }
  OrderedJson line = {{"record", "header"},        {"version", kRecordsVersion},   {"program", header.program},
                      {"started", header.started}, {"seed", header.seed},          {"tier", header.tier},
                      {"shard", header.shard},     {"shards", header.shards},      {"tolerances", header.tolerances},
                      {"devices", header.devices}, {"libraries", libraries},       {"environment", header.environment},
                      {"cpu", header.cpu},         {"selection", header.selection}};
  if (!header.subjects.empty()) line["subjects"] = header.subjects;
  return line;
}

// results.jsonl becomes results.1.jsonl.
std::filesystem::path numbered(std::filesystem::path file, int number) {
  return file.replace_extension(std::to_string(number) + file.extension().string());
}

}  // namespace

std::string toJson(const Verdict& verdict) {
  OrderedJson line = {{"record", "verdict"},
                      {"op", verdict.op},
                      {"precision", nameOf(verdict.precision)},
                      {"subject", verdict.subject},
                      {"variant", verdict.variant},
                      {"case", verdict.caseText},
                      {"status", nameOf(verdict.status)},
                      {"error", orNull(verdict.error)},
                      {"threshold", orNull(verdict.threshold)},
                      {"bits", verdict.bits ? OrderedJson(std::round(*verdict.bits * 100) / 100) : OrderedJson()},
                      {"cause", verdict.cause ? OrderedJson(verdict.cause->id) : OrderedJson()},
                      {"hash", verdict.hash ? OrderedJson(fmt::format("{:016x}", *verdict.hash)) : OrderedJson()},
                      {"repeats", orNull(verdict.repeats)},
                      {"class", nameOf(verdict.traits.arithmetic)},
                      {"repeatable", verdict.traits.repeatable},
                      {"gpu", verdict.onGpu},
                      {"terms", verdict.sumLength},
                      {"seconds", std::round(verdict.seconds * 1e6) / 1e6}};
  if (verdict.traits.flushesToZero) line["flush_to_zero"] = true;
  if (verdict.traits.splits != Traits{}.splits) line["splits"] = verdict.traits.splits;
  if (verdict.traits.mayLoseNan) line["may_lose_nan"] = true;
  // JSON has no infinity, and the ratio may overflow.
  if (verdict.blindSpot && verdict.status == Status::kPass) {
    line["blind_spot"] = std::min(*verdict.blindSpot, std::numeric_limits<double>::max());
  }
  if (!verdict.reason.empty()) line["reason"] = verdict.reason;
  if (verdict.cause) line["explanation"] = verdict.cause->text;
  if (!verdict.details.empty()) line["details"] = verdict.details;
  if (!verdict.rerun.empty()) line["rerun"] = verdict.rerun;
  if (const auto& map = verdict.map)
    line["map"] = {{"rows", map->rows}, {"columns", map->columns}, {"cells", map->cells}};
  if (!verdict.stresses.empty()) line["stresses"] = verdict.stresses.names();
  if (!verdict.rareFaults.empty()) line["rare_faults"] = verdict.rareFaults;
  if (verdict.device) line["device"] = *verdict.device;
  for (const Trace::Kernel& kernel : verdict.trace.kernels) {
    line["kernels"].push_back({{"name", kernel.name}, {"launches", kernel.launches}, {"seconds", kernel.seconds}});
  }
  if (!verdict.trace.counters.empty()) line["counters"] = verdict.trace.counters;
  return asLine(line);
}

RecordWriter::RecordWriter(const std::filesystem::path& folder, const RunHeader& header,
                           const std::optional<Merge>& merge)
    : flag_(merge ? "--out" : "--report"), path_(folder / kRecordsFile) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) refuse(error.message());
  folderLock_.reset(std::fopen(folder.c_str(), "re"));
  if (folderLock_ && flock(fileno(folderLock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("another run is writing there");
  }
  moveEarlierRunAside();
  file_.reset(std::fopen(path_.c_str(), "wxe"));
  if (!file_) refuse(std::strerror(errno));
  OrderedJson line = headerLine(header);
  if (merge) line.update({{"verdicts", merge->verdicts}, {"warnings", merge->warnings}});
  writeLine(asLine(line));
}

// The other files go with their records, under the same number: if this run is killed, they must not pass for its own.
void RecordWriter::moveEarlierRunAside() {
  std::vector<std::filesystem::path> files;
  for (const char* name : {kPageFile, kFoundCasesFile, kFoundFaultsFile, kRecordsFile})
    files.push_back(path_.parent_path() / name);
  std::error_code error;
  int number = 1;
  while (std::ranges::any_of(files, [&](const auto& file) { return exists(numbered(file, number), error); })) ++number;
  if (exists(path_, error)) movedAside_ = numbered(path_, number);
  for (const auto& file : files) {
    if (exists(file, error)) rename(file, numbered(file, number), error);
    if (error) refuse(error.message());
  }
}

void RecordWriter::add(const Verdict& verdict) {
  writeLine(toJson(verdict));
  ++verdicts_;
}

void RecordWriter::close(int exitStatus, const Caveats& caveats) {
  OrderedJson line = {{"record", "end"}, {"verdicts", verdicts_}, {"exit_status", exitStatus}};
  if (caveats.casesWithoutSubject > 0) line["cases_without_subject"] = caveats.casesWithoutSubject;
  if (!caveats.gaps.empty()) line["gaps"] = caveats.gaps;
  if (!caveats.looseningFiles.empty()) line["loosened_by"] = caveats.looseningFiles;
  for (const auto& [id, excuse, maxShare, covered] : caveats.rareFaults)
    line["rare_faults"].push_back({{"id", id}, {"reason", excuse}, {"max_share", maxShare}, {"covered", covered}});
  writeLine(asLine(line));
}

void RecordWriter::writeLine(const std::string& line) {
  if (std::fputs((line + '\n').c_str(), file_.get()) == EOF || std::fflush(file_.get()) != 0)
    refuse(std::strerror(errno));
}

void RecordWriter::refuse(const std::string& cause) const {
  throw InputError(fmt::format("{}: {} cannot be written: {}; choose another folder", flag_, path_.string(), cause));
}

}  // namespace gpuconform
