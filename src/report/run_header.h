#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpuconform {

using Facts = std::map<std::string, std::string>;

/// How a run was set up: the first line of its records.
struct RunHeader {
  struct Library {
    std::string name;
    std::string version;
    std::string path;
  };

  std::string program;  ///< the version of gpuconform
  std::string started;  ///< in UTC
  std::uint64_t seed = 0;
  std::string tier;  ///< empty for a user's own cases
  int shard = 0;
  int shards = 1;
  std::map<std::string, double> tolerances;
  std::vector<Facts> devices;  ///< the GPUs
  std::vector<Library> libraries;
  Facts environment;
  std::string cpu;        ///< that computed the reference, and the vector instructions that it used
  std::string selection;  ///< the flags that chose the tests; shards of one run have the same

  std::set<std::string> subjects;  ///< of a shard, as "cublas gemm float"
};

/// "cublas 13.1.0, cudnn 9.14.0"
std::string describeLibraries(const RunHeader& header);

/// The variables that are set, among those that change what GPU libraries compute.
Facts numericEnvironment();

}  // namespace gpuconform
