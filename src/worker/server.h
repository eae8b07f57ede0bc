#pragma once

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Greets on `socket`, and answers its requests until it closes. It takes over both descriptors.
void serveLane(const Subjects& subjects, Device& device, int socket, int memory);

}  // namespace gpuconform
