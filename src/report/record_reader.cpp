#include "src/report/record_reader.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/op.h"
#include "src/report/records.h"
#include "src/support/parallel.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

namespace gpuconform {
namespace {

using Json = nlohmann::json;

template <class T>
std::optional<T> optionalKey(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return std::nullopt;
  if constexpr (std::is_integral_v<T>) {
    const long double number = found->is_number() ? found->get<long double>() : 0;  // holds 64 bits
    if (number < std::numeric_limits<T>::min() || number > std::numeric_limits<T>::max())
      throw InputError(fmt::format("{} is out of range; docs/records.md has the format", quote(key)));
  }
  try {
    return found->get<T>();
  } catch (const Json::type_error&) {
    throw InputError(fmt::format("{} holds a value of the wrong type; docs/records.md has the format", quote(key)));
  }
}

template <class T>
T keyOr(const Json& object, const char* key, T absent = {}) {
  return optionalKey<T>(object, key).value_or(std::move(absent));
}

template <class T>
T requiredKey(const Json& object, const char* key) {
  std::optional<T> value = optionalKey<T>(object, key);
  if (!value) throw InputError(fmt::format("{} is missing; docs/records.md has the format", quote(key)));
  return std::move(*value);
}

RunHeader parseHeader(const Json& line) {
  RunHeader header;
  const auto version = requiredKey<std::int64_t>(line, "version");
  if (version > kRecordsVersion) {
    throw InputError(fmt::format("these records have format version {}, and this gpuconform reads up to {}; upgrade it",
                                 version, kRecordsVersion));
  }
  header.program = keyOr<std::string>(line, "program");
  header.started = keyOr<std::string>(line, "started");
  header.seed = requiredKey<std::uint64_t>(line, "seed");
  header.tier = keyOr<std::string>(line, "tier");
  header.shard = keyOr(line, "shard", 0);
  header.shards = keyOr(line, "shards", 1);
  expect(header.shard >= 0 && header.shard < header.shards, "'shard' must lie from 0 to below 'shards'");
  header.tolerances = keyOr<decltype(header.tolerances)>(line, "tolerances");
  header.devices = keyOr<std::vector<Facts>>(line, "devices");
  for (const Json& library : keyOr<Json::array_t>(line, "libraries")) {
    header.libraries.push_back({requiredKey<std::string>(library, "name"), keyOr<std::string>(library, "version"),
                                keyOr<std::string>(library, "path")});
  }
  header.environment = keyOr<Facts>(line, "environment");
  header.cpu = keyOr<std::string>(line, "cpu");
  header.selection = keyOr<std::string>(line, "selection");
  header.subjects = keyOr<std::set<std::string>>(line, "subjects");
  return header;
}

std::uint64_t parseHash(std::string_view text) {
  std::uint64_t hash = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), hash, 16);
  expect(error == std::errc() && end == text.data() + text.size(), "'hash' is not 16 hexadecimal digits");
  return hash;
}

Trace parseTrace(const Json& line) {
  Trace trace;
  for (const Json& kernel : keyOr<Json::array_t>(line, "kernels")) {
    trace.kernels.push_back({requiredKey<std::string>(kernel, "name"), keyOr<std::int64_t>(kernel, "launches"),
                             keyOr<double>(kernel, "seconds")});
  }
  for (const auto& [name, value] : keyOr<Json::object_t>(line, "counters")) {
    if (value.is_number()) trace.counters[name] = value;  // NaN is written as null
  }
  return trace;
}

Verdict parseVerdict(const Json& line) {
  Verdict verdict;
  verdict.op = requiredKey<std::string>(line, "op");
  verdict.precision = parseName<Precision>(requiredKey<std::string>(line, "precision"), "precision");
  verdict.subject = requiredKey<std::string>(line, "subject");
  verdict.variant = keyOr<std::string>(line, "variant");
  verdict.caseText = requiredKey<std::string>(line, "case");
  verdict.status = parseName<Status>(requiredKey<std::string>(line, "status"), "status");
  verdict.error = optionalKey<double>(line, "error");
  verdict.threshold = optionalKey<double>(line, "threshold");
  verdict.bits = optionalKey<double>(line, "bits");
  verdict.blindSpot = optionalKey<double>(line, "blind_spot");
  if (const auto id = optionalKey<std::string>(line, "cause")) verdict.cause = {*id, keyOr(line, "explanation", *id)};
  if (const auto hash = optionalKey<std::string>(line, "hash")) verdict.hash = parseHash(*hash);
  verdict.repeats = optionalKey<bool>(line, "repeats");
  verdict.traits.arithmetic = parseName<Arithmetic>(keyOr<std::string>(line, "class", "ieee"), "class");
  verdict.traits.repeatable = keyOr<bool>(line, "repeatable");
  verdict.traits.flushesToZero = keyOr<bool>(line, "flush_to_zero");
  verdict.traits.mayLoseNan = keyOr<bool>(line, "may_lose_nan");
  verdict.traits.splits = keyOr(line, "splits", verdict.traits.splits);
  verdict.onGpu = keyOr<bool>(line, "gpu");
  verdict.sumLength = keyOr<Index>(line, "terms");
  verdict.seconds = keyOr<double>(line, "seconds");
  verdict.reason = keyOr<std::string>(line, "reason");
  verdict.details = keyOr<std::vector<std::string>>(line, "details");
  verdict.rerun = keyOr<std::string>(line, "rerun");
  if (const auto map = optionalKey<Json>(line, "map")) {
    verdict.map = {requiredKey<Index>(*map, "rows"), requiredKey<Index>(*map, "columns"),
                   requiredKey<std::vector<std::string>>(*map, "cells")};
  }
  verdict.stresses = Stresses::named(keyOr<std::vector<std::string>>(line, "stresses"), "stress");
  verdict.rareFaults = keyOr<std::vector<std::string>>(line, "rare_faults");
  verdict.device = optionalKey<int>(line, "device");
  verdict.trace = parseTrace(line);
  return verdict;
}

Caveats parseCaveats(const Json& line) {
  Caveats caveats;
  caveats.casesWithoutSubject = keyOr<Index>(line, "cases_without_subject");
  caveats.gaps = keyOr<std::set<std::string>>(line, "gaps");
  caveats.looseningFiles = keyOr<std::set<std::string>>(line, "loosened_by");
  for (const Json& fault : keyOr<Json::array_t>(line, "rare_faults")) {
    caveats.rareFaults.push_back({requiredKey<std::string>(fault, "id"), requiredKey<std::string>(fault, "reason"),
                                  requiredKey<double>(fault, "max_share"),
                                  requiredKey<std::uint32_t>(fault, "covered")});
  }
  return caveats;
}

struct Line {
  Index number = 0;
  std::string text;
  bool isLast = false;
  std::optional<Verdict> verdict;  ///< if it is a sound one
  Json json;                       ///< otherwise
};

void parse(Line& line) {
  line.json = Json::parse(line.text, nullptr, false);
  try {
    if (keyOr<std::string>(line.json, "record") != "verdict") return;
    line.verdict = parseVerdict(line.json);
    line.json = nullptr;
  } catch (const InputError&) {
    return;  // it is thrown again when the line's turn comes, so that the file's first fault is the one named
  }
}

/// The lines that are not blank, in batches, which all cores parse: that is nearly all the time that reading takes.
class LineSource {
 public:
  LineSource(std::istream& stream, std::string path) : stream_(stream), path_(std::move(path)) {}

  bool readBatch() {
    constexpr std::size_t kBatchSize = 1 << 14;
    constexpr Index kLinesPerBlock = 256;
    constexpr std::size_t kBatchBytes = 1 << 26;
    batch_.clear();
    std::size_t bytes = 0;
    // Going on to the next line with text tells whether the batch's last is the file's last.
    while (!next_.empty() || readLine()) {
      if (batch_.size() == kBatchSize || bytes > kBatchBytes) break;
      bytes += next_.size();
      batch_.push_back({number_, std::exchange(next_, {}), false, {}, {}});
    }
    if (batch_.empty()) return false;
    batch_.back().isLast = next_.empty();
    forEachBlock(
        std::ssize(batch_),
        [&](Index begin, Index end) { std::for_each(batch_.begin() + begin, batch_.begin() + end, parse); },
        kLinesPerBlock);
    return true;
  }

  std::vector<Line>& batch() { return batch_; }

 private:
  bool readLine() {
    while (readBoundedLine()) {
      if (!trim(next_).empty()) return true;
    }
    next_.clear();
    return false;
  }

  // A file such as /dev/zero has no line end. Only a header with very many tolerances is rightly long.
  bool readBoundedLine() {
    next_.clear();
    if (stream_.peek() == EOF) return false;
    ++number_;
    while (true) {
      stream_.getline(piece_.data(), std::ssize(piece_));
      next_.append(piece_.data(), stream_.gcount() - (stream_.good() ? 1 : 0));
      if (stream_.rdstate() != std::ios::failbit) return true;
      stream_.clear();
      const bool isHeader = std::string_view(next_).substr(0, 64).find("\"header\"") != std::string_view::npos;
      if (next_.size() > std::size_t{isHeader ? 512U : 32U} << 20) {
        throw InputError(fmt::format(
            "{}:{}: this line is too long for a record; name the records as --report wrote them", path_, number_));
      }
    }
  }

  std::istream& stream_;
  std::string path_;
  std::array<char, 1 << 16> piece_{};
  Index number_ = 0;
  std::string next_;
  std::vector<Line> batch_;
};

/// Gathers the lines of one part, and finds out whether they are all there.
class PartReader {
 public:
  PartReader(std::string place, const Json& header) : part_{std::move(place), {}} {
    part_.run.header = parseHeader(header);
    part_.run.warnings = keyOr<std::vector<std::string>>(header, "warnings");
    promised_ = optionalKey<Index>(header, "verdicts");
    part_.isMerged = promised_.has_value();
  }

  void add(Verdict verdict) {
    expectOpen();
    part_.run.verdicts.push_back(std::move(verdict));
  }

  void close(const Json& line) {
    expectOpen();
    part_.run.exitStatus = requiredKey<int>(line, "exit_status");
    part_.run.caveats = parseCaveats(line);
    promised_ = requiredKey<Index>(line, "verdicts");
    expect(count() <= *promised_, "more verdicts come before this closing line than it counts; are two runs mixed?");
  }

  RunPart finish() && {
    RecordedRun& run = part_.run;
    if (promised_ && count() < *promised_) {
      run.exitStatus.reset();
      run.warnings.push_back(fmt::format("{} holds only {} of the run's {}.", part_.place, withCommas(count()),
                                         counted(*promised_, "verdict")));
    } else if (!run.exitStatus && (!promised_ || run.warnings.empty())) {
      const std::string who = run.header.shards > 1 ? fmt::format("Shard {}", run.header.shard) : "The run";
      run.warnings.push_back(fmt::format("{} was cut short, or is still going: {} ends after {}.", who, part_.place,
                                         counted(count(), "verdict")));
    }
    return std::move(part_);
  }

 private:
  [[nodiscard]] Index count() const { return std::ssize(part_.run.verdicts); }
  void expectOpen() const { expect(!part_.run.exitStatus, "this follows the closing line; are two runs mixed?"); }

  RunPart part_;
  std::optional<Index> promised_;  ///< verdicts, by the closing line or by the header of merged records
};

}  // namespace

std::vector<RunPart> readRecords(const std::string& path) {
  std::ifstream file = openInput(path);
  std::vector<PartReader> readers;
  const auto placeOf = [&](const Line& line) { return fmt::format("{}:{}", path, line.number); };
  const auto current = [&]() -> PartReader& {
    expect(!readers.empty(), "the header is missing; name the records as --report wrote them");
    return readers.back();
  };
  const auto take = [&](Line& line) {
    if (line.verdict) return current().add(std::move(*line.verdict));
    expect(line.json.contains("record"), "this is no record; each line must be a JSON object as --report writes it");
    const auto kind = requiredKey<std::string>(line.json, "record");
    if (kind == "header") readers.emplace_back(readers.empty() ? path : placeOf(line), line.json);
    if (kind == "verdict") current().add(parseVerdict(line.json));
    if (kind == "end") current().close(line.json);
  };
  for (LineSource source(file, path); source.readBatch();) {
    for (Line& line : source.batch()) {
      if (line.json.is_discarded() && line.isLast) break;  // half a line, from a kill or a full disk
      withPlace(placeOf(line), [&] { take(line); });
    }
  }
  expect(!file.bad(), path + ": cannot be read to its end");
  expect(!readers.empty(),
         path + ": holds no whole header; its run was killed or met a full disk at the start, or these are no records");
  std::vector<RunPart> parts;
  for (PartReader& reader : readers) parts.push_back(std::move(reader).finish());
  return parts;
}

}  // namespace gpuconform
