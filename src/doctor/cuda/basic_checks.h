#pragma once

// Each works on the current device, and throws StepFailed.

namespace gpuconform::doctor {

/// Takes as much memory as the later checks need.
void checkAllocation();

/// To the device, within it, and back.
void checkCopies();

/// One kernel must write what the host computes, and the other find a bit that was flipped on purpose. So no soak
/// relies on a comparison that cannot fail.
void checkLaunch();

/// Directly, if the devices can reach each other, and else through the host.
void checkPeerCopy(int from, int to);

}  // namespace gpuconform::doctor
