// A thread-safe worker. Its subjects for float GEMM misbehave where m is 3, or where they have company in the process.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

#include "bad_worker.h"
#include "gpuconform/worker/serve.h"

namespace gpuconform {
namespace {

std::atomic<int> underWay = 0;
std::atomic<bool> isDeviceStuck = false;

// It lasts long enough for another lane to come by.
bool findsCompany() {
  bool found = ++underWay > 1;
  for (int look = 0; look < 10; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    found |= underWay > 1;
  }
  --underWay;
  return found;
}

// What these do depends on other runs, earlier or under way.
void addSubjectsWithState(Subjects& subjects) {
  subjects.add<Gemm, float>("fills_the_device", [](const GemmCall& call) {
    if (call.op.m == 3) std::raise(SIGSEGV);
    const int room = creat("room", 0600);  // for one run, of any process
    const bool isFree = flock(room, LOCK_EX | LOCK_NB) == 0;
    if (isFree) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    close(room);
    if (!isFree) throw OutOfMemory("another run has it");
    multiply(call, call.op.k);
  });
  subjects.add<Gemm, float>("keeps_a_stale_plan", [](const GemmCall& call) {
    thread_local Index lastM = 0;
    multiply(call, call.op.k);
    if (std::exchange(lastM, call.op.m) == call.op.m - 1) call.c[0] += 1;
  });
  subjects.add<Gemm, float>("waits_for_the_next", [](const GemmCall& call) {
    static std::atomic<bool> hasMetTheNext = false;
    multiply(call, call.op.k);
    if (call.op.m == 3) hasMetTheNext.wait(false);
    if (call.op.m != 4) return;
    hasMetTheNext = true;
    hasMetTheNext.notify_all();
  });
}

Subjects threadedSubjects() {
  Subjects subjects;
  const auto add = [&](const std::string& name, void (*misbehave)(const GemmCall&, bool hasCompany)) {
    subjects.add<Gemm, float>(name, [=](const GemmCall& call) {
      multiply(call, call.op.k);
      const bool hasCompany = findsCompany();
      std::ofstream("runs", std::ios::app) << call.op.m << ' ' << getpid() << ' ' << hasCompany << '\n';
      misbehave(call, hasCompany);
    });
  };
  add("right", [](const GemmCall&, bool) {});
  add("apart", [](const GemmCall& call, bool) { call.c[0] += call.op.m == 3 ? 1 : 0; });
  subjects.declareOwnProcess<Gemm>("apart");
  subjects.add<Syrk, float>("apart", [](const auto&) -> void { throw Unsupported(std::to_string(getpid())); });
  subjects.declareOwnProcess<Syrk>("apart");
  add("wrong", [](const GemmCall& call, bool) { call.c[0] += call.op.m == 3 ? 1 : 0; });
  add("falls", [](const GemmCall& call, bool) {
    if (call.op.m == 3) std::raise(SIGSEGV);
  });
  add("falls_on_a_rerun", [](const GemmCall& call, bool) {
    static std::atomic<int> calls = 0;
    if (call.op.m == 3 && ++calls == 2) std::raise(SIGSEGV);
  });
  add("hangs", [](const GemmCall& call, bool) {
    if (call.op.m == 3) pause();
  });
  add("falls_in_company", [](const GemmCall& call, bool hasCompany) {
    if (call.op.m == 3 && hasCompany) std::raise(SIGSEGV);
  });
  add("falls_among_refusals", [](const GemmCall& call, bool hasCompany) {
    if (call.op.m == 3 && hasCompany) std::raise(SIGSEGV);
    if (call.op.m == 3) return;
    findsCompany();  // so that the crash cuts it short
    throw Unsupported("m is not 3");
  });
  add("hangs_in_company", [](const GemmCall& call, bool hasCompany) {
    if (call.op.m != 3 || !hasCompany) return;
    isDeviceStuck = true;
    pause();
  });
  subjects.add<Syrk, float>("declines", [](const auto&) -> void { throw Unsupported("it takes no case"); });
  add("wrong_in_company", [](const GemmCall& call, bool hasCompany) { call.c[0] += hasCompany ? 1 : 0; });
  add("needs_all_memory", [](const GemmCall&, bool hasCompany) {
    if (hasCompany) throw OutOfMemory("another lane has it");
  });
  add("needs_all_memory_apart", [](const GemmCall&, bool hasCompany) {
    const bool isApart = gettid() == getpid();
    if (isApart || hasCompany) throw OutOfMemory("another lane has it");
  });
  subjects.declareOwnProcess<Gemm>("needs_all_memory_apart");
  addSubjectsWithState(subjects);
  subjects.declareThreadSafe();
  return subjects;
}

// Whether the process is among the first PROCESSES that are there.
bool findsRoom() {
  const char* limit = std::getenv("PROCESSES");
  if (limit == nullptr) return true;
  for (unsigned long slot = 0; slot < std::stoul(limit); ++slot) {
    if (flock(creat(("slot" + std::to_string(slot)).c_str(), 0600), LOCK_EX | LOCK_NB) == 0) return true;
  }
  return false;
}

// The memory of the host, as far as LIMIT_BYTES. With PROCESSES=1, it is like a GPU in the exclusive mode.
class NarrowDevice final : public Device {
 public:
  [[nodiscard]] bool isGpu() const override { return false; }

  DeviceFacts open(int ordinal) override {
    static const bool hasRoom = findsRoom();
    if (!hasRoom) throw std::runtime_error("the device is busy");
    return host_->open(ordinal);
  }

  Block allocate(std::size_t bytes) override {
    static std::atomic<std::size_t> used = 0;
    const Block block = host_->allocate(bytes);
    const std::shared_ptr<std::byte> counted(block.start.get(), [block](std::byte*) { used -= block.size; });
    const char* limit = std::getenv("LIMIT_BYTES");
    used += bytes;
    if (used > (limit == nullptr ? SIZE_MAX : std::stoul(limit))) throw OutOfMemory("the device is full");
    return {counted, bytes};
  }

  Block allocateFenced(std::size_t bytes) override { return host_->allocateFenced(bytes); }
  std::span<std::byte> staging() override { return {}; }
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override { host_->copy(to, from, bytes); }
  void fill(std::byte* place, unsigned char value, std::size_t bytes) override { host_->fill(place, value, bytes); }
  void synchronize() override {}

  // A GPU unpins memory only when all its kernels have ended.
  void expectCopiesWith(std::span<std::byte> memory) override {
    if (std::exchange(isPinned_, !memory.empty())) isDeviceStuck.wait(true);
  }

  [[nodiscard]] std::unique_ptr<Device> lane() const override { return std::make_unique<NarrowDevice>(); }

 private:
  std::unique_ptr<Device> host_ = hostDevice();
  bool isPinned_ = false;
};

}  // namespace
}  // namespace gpuconform

// NOLINTNEXTLINE(bugprone-exception-escape): the tests would show it
int main() { return gpuconform::serve(gpuconform::threadedSubjects(), std::make_unique<gpuconform::NarrowDevice>()); }
