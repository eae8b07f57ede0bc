#include "src/doctor/remedies.h"

#include <fmt/format.h>

#include "src/doctor/text.h"
#include "src/support/text.h"

namespace gpuconform::doctor {
namespace {

Finding findingOn(const Problem& problem, const std::string& text, const std::string& fix,
                  Severity severity = Severity::kObstacle) {
  return {std::string(nameOf(problem.kind)), severity, fmt::format("{} ({})", text, problem.detail), fix};
}

Finding explainMissingDevice(const Problem& problem, const Examination& machine) {
  if (machine.visibleGpus > 0) {
    return {"no_device", Severity::kObstacle, problem.detail,
            fmt::format("give --device a number below {}", machine.visibleGpus)};
  }
  const auto hiding = machine.environment.find("CUDA_VISIBLE_DEVICES");
  if (hiding != machine.environment.end() && machine.driver && machine.driver->installedGpus != 0) {
    return {"hidden_device", Severity::kObstacle, "CUDA_VISIBLE_DEVICES=" + quote(hiding->second) + " hides every GPU",
            "unset it, or set it to the numbers or UUIDs of GPUs that exist"};
  }
  return findingOn(problem, "the driver shows no GPU",
                   "see that lspci lists one, that the nvidia kernel module is loaded, and that you may open "
                   "/dev/nvidia*; start a container with --gpus all");
}

Finding explainMissingCode(const Problem& problem, const Version& capability, const ToolkitFacts& toolkit) {
  // CUDA 13 dropped everything before Turing.
  const int architecture = 10 * capability.major + capability.minor;
  const bool isDropped = toolkit.runtime.major >= 13 && architecture < 75;
  return findingOn(problem,
                   fmt::format("this build, for the architectures {}, has no code that the driver can run on compute "
                               "capability {}",
                               toolkit.architectures, textOf(capability)),
                   fmt::format("build again {}with -DCMAKE_CUDA_ARCHITECTURES={}",
                               isDropped ? "on a CUDA 12 toolkit, " : "", architecture));
}

std::string fixForFailure(const Check& check, const Examination& machine) {
  if (check.isOfLink) {
    return "turn off the IOMMU or PCIe ACS, which often break copies between GPUs, or check the link between them";
  }
  const bool mayBeEnvironment = machine.environment.size() > machine.environment.count("CUDA_VISIBLE_DEVICES");
  return (mayBeEnvironment ? "first try without the variables in the environment row; then " : "") +
         std::string(kFixForHardware);
}

}  // namespace

std::string describeTakenMemory(const DeviceExamination& device) {
  // Without room for a context, only NVML can tell.
  const auto free = device.freeBytes ? device.freeBytes : device.before.freeBytes;
  if (!free || !device.attributes) return "its memory is taken";
  return fmt::format("its memory is taken: {} of {} is free", byteSize(*free),
                     byteSize(device.attributes->memoryBytes));
}

Finding explainProblem(const Examination& machine) {
  const Problem& problem = *machine.problem;
  switch (problem.kind) {
    case Trouble::kNoExaminer:
      return {"no_examiner", Severity::kObstacle, problem.detail,
              "install the CUDA Toolkit and cuDNN 9, and build gpuconform again"};
    case Trouble::kNoDriver:
      if (machine.hasNvidiaHardware) {
        return findingOn(problem, "an NVIDIA GPU is present, but its driver's library does not load",
                         "reinstall the driver; in a container, add compute to NVIDIA_DRIVER_CAPABILITIES");
      }
      return findingOn(problem, "no NVIDIA driver is installed",
                       "install one (https://www.nvidia.com/drivers); start a container with --gpus all");
    case Trouble::kStubDriver:
      return findingOn(problem, "libcuda.so.1 is the toolkit's stub, which is only for linking",
                       "take the stubs folder out of LD_LIBRARY_PATH, and install the driver if there is none");
    case Trouble::kDriverMismatch:
      return findingOn(problem, "the driver's library does not match its kernel module",
                       "restart the machine if the driver was just upgraded; else remove any cuda-compat folder "
                       "from the library path");
    case Trouble::kNoFabricManager:
      return findingOn(problem, "the driver waits for a service",
                       "start nvidia-fabricmanager, in the same version as the driver");
    case Trouble::kNoDevice:
      return explainMissingDevice(problem, machine);
    default:
      return findingOn(problem, "CUDA does not start",
                       "look for NVRM messages in the kernel log (dmesg); reload the nvidia_uvm module or restart "
                       "the machine, and reinstall the driver if that does not help");
  }
}

Finding explainFailedCheck(const Check& check, const DeviceExamination& device, const Examination& machine) {
  const Problem& problem = *check.problem;
  const auto failure = [&](const char* how) {
    return findingOn(problem, fmt::format("the {} step {}", check.name, how), fixForFailure(check, machine),
                     Severity::kFault);
  };
  switch (problem.kind) {
    case Trouble::kNoCode:
      return explainMissingCode(problem, device.attributes->computeCapability, *machine.toolkit);
    case Trouble::kNoMemory:
      return findingOn(problem, describeTakenMemory(device), kFixForTakenMemory);
    case Trouble::kDeviceBusy:
      return findingOn(problem, "it admits no further process",
                       "end the process that has it, or ask an administrator for the default compute mode");
    case Trouble::kWrongResult:
      return failure("gave a wrong result");
    case Trouble::kError:
      return failure("failed");
    case Trouble::kCrash:
      return failure("crashed");
    case Trouble::kHang:
      return failure("hung");
    default:
      return findingOn(problem, fmt::format("the {} step could not run", check.name),
                       "see to the reason in brackets, or install gpuconform and its libraries again");
  }
}

}  // namespace gpuconform::doctor
