#include <dlfcn.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>

#include "benchmarks/detection/peers.h"
#include "checkers.h"
#include "gpuconform/worker/serve.h"
#include "src/support/text.h"
#include "witness.h"

// The mutants of one kernel, for run.py. NAMES is a file with those of the functions in LIBRARY that make them.
//   KERNEL LIBRARY NAMES                a worker that offers them, and the kernel itself as "original"
//   KERNEL LIBRARY NAMES SHAPES TERMS   prints what becomes of each: with a search over so many shapes, and the cases
//                                       of the tier up to so many terms

namespace gpuconform::mutation {
namespace {

using Json = nlohmann::json;

Mutants load(const Target& target, const std::string& library, const std::string& namesFile) {
  void* loaded = dlopen(library.c_str(), RTLD_LAZY);
  if (loaded == nullptr) throw std::runtime_error(dlerror());
  Mutants mutants;
  std::ifstream names(namesFile);
  for (std::string name; names >> name;)
    mutants[name] = target.bind(reinterpret_cast<void* (*)()>(dlsym(loaded, name.c_str()))());
  return mutants;
}

int serveAll(const Target& target, Mutants mutants) {
  mutants["original"] = target.bind(nullptr);
  Subjects subjects;
  const auto addAll = [&]<class Op>(const Op&) {
    for (const auto& [name, run] : mutants) {
      const auto call = [&own = run](const UntypedCall<Op>& given) {
        CallFrame frame = given.frame();
        own(given.op, frame);
      };
      subjects.addUntyped<Op>(name, {target.type}, call, {.features = target.features, .needs = target.needs});
    }
  };
  std::visit(addAll, defaultCase(target.op));
  return serve(subjects);
}

// A peer's own tests have few shapes. It gets some hundred of ours, which is more than it would try.
std::vector<PeerCheck> peersOf(const Target& target, const std::vector<Case>& tier, int shapes) {
  std::vector<Case> small;
  std::ranges::copy_if(tier, std::back_inserter(small), [](const Case& each) { return workOf(each) <= 2e6; });
  std::vector<Case> some;
  for (int i = 0; i < shapes; ++i) some.push_back(small[i * small.size() / shapes]);
  std::vector<PeerCheck> peers;
  for (const std::string& name : detection::peerNames(target.op, target.type)) peers.emplace_back(name, target, some);
  return peers;
}

Json examine(const Target& target, const Mutants& mutants, const std::string& worker, int shapes, double mostTerms) {
  Json all = {{"peers", Json::object()}};
  std::vector<std::string> faulty;
  {
    const WitnessSearch search(target, shapes);
    for (const auto& [name, run] : mutants) {
      const auto [ending, input] = search.examine(run);
      constexpr std::array kSigns = {"none", "witness", "crash", "hang"};
      all["mutants"][name] = {
          {"sign", kSigns.at(static_cast<int>(ending))}, {"input", input}, {"peers", Json::array()}};
      if (ending == Ending::kYes || ending == Ending::kCrash) faulty.push_back(name);
    }
  }
  const std::vector<Case> tier = tierOf(target, 1, mostTerms);
  for (const PeerCheck& peer : peersOf(target, tier, std::min(shapes / 10, 200))) {
    all["peers"][peer.name()] = {{"false_alarms", peer.falseAlarms()}, {"shapes", peer.shapesTried()}};
    for (const auto& [name, run] : mutants) {
      Json& own = all["mutants"][name];
      if (own["sign"] == "witness" && peer.rejects(run)) own["peers"].push_back(peer.name());
    }
  }
  faulty.emplace_back("original");
  for (const auto& [name, result] : runTier(worker, faulty, tier, 1)) {
    (name == "original" ? all[name] : all["mutants"][name])
        .update({{"verdicts", result.verdicts}, {"failure", result.failure}});
  }
  return all;
}

}  // namespace
}  // namespace gpuconform::mutation

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run.py shows what terminates it
  using namespace gpuconform;
  const std::vector<std::string> words(argv, argv + argc);
  const mutation::Target& target = mutation::targetNamed(words.at(1));
  const mutation::Mutants mutants = mutation::load(target, words.at(2), words.at(3));
  if (words.size() == 4) return mutation::serveAll(target, mutants);
  const std::string worker =
      fmt::format("{} {} {} {}", shellWord(words[0]), words[1], shellWord(words[2]), shellWord(words[3]));
  std::cout << mutation::examine(target, mutants, worker, std::stoi(words.at(4)), std::stod(words.at(5))) << '\n';
  return 0;
}
