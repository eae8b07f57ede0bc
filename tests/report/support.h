#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "../inputs/support.h"
#include "src/report/recorded_run.h"
#include "src/report/records.h"
#include "src/support/text_file.h"

namespace gpuconform {

using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

/// A repeatable subject's pass on a case of 100 x 100 elements, which `k` tells from others.
inline Verdict pass(int k = 1) {
  Verdict verdict;
  verdict.op = "gemm";
  verdict.subject = "mine";
  verdict.caseText = "gemm float m=100 n=100 k=" + std::to_string(k);
  verdict.traits.repeatable = true;
  verdict.bits = 22;
  verdict.hash = 1;
  verdict.repeats = true;
  return verdict;
}

/// A copy with one member changed.
template <class Object, class Member, class Value>
Object with(Object object, Member Object::* member, const Value& value) {
  object.*member = value;
  return object;
}

/// Runs each test in an empty folder of its own.
class InEmptyFolder : public ::testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder_);
    std::filesystem::current_path(folder_);
  }
  void TearDown() override {
    std::filesystem::current_path(start_);
    std::filesystem::remove_all(folder_);
  }

  static void save(const std::string& path, const std::string& text) { std::ofstream(path, std::ios::binary) << text; }

  /// Writes records as a run does, and returns their text.
  static std::string record(const std::string& folder, const RunHeader& header, const std::vector<Verdict>& verdicts,
                            std::optional<int> exitStatus = 0) {
    RecordWriter records(folder, header);
    for (const Verdict& verdict : verdicts) records.add(verdict);
    if (exitStatus) records.close(*exitStatus);
    return readTextFile(folder + "/" + kRecordsFile);
  }

  static RecordedRun readText(const std::string& text) {
    save("file.jsonl", text);
    return readRun({"file.jsonl"});
  }

 private:
  std::filesystem::path start_ = std::filesystem::current_path();
  std::filesystem::path folder_ = ::testing::TempDir() + "gpuconform-report-" + std::to_string(getpid());
};

inline std::vector<std::string> linesOf(const std::vector<Verdict>& verdicts) {
  std::vector<std::string> lines;
  for (const Verdict& verdict : verdicts) lines.push_back(toJson(verdict));
  return lines;
}

}  // namespace gpuconform
