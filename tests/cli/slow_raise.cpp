// Preloaded, this holds up a process that ends itself by a signal, as a busy machine does now and then.

#include <poll.h>
#include <pthread.h>

#include <csignal>

extern "C" int raise(int sig) noexcept {
  poll(nullptr, 0, 500);
  return pthread_kill(pthread_self(), sig);
}
