// Ending a read early.
#pragma once

#include <stop_token>

#include "w2v/error.hpp"

namespace w2v {

inline constexpr const char* stopped_reading = "stopped while reading the corpus";

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Stopped(stopped_reading);
}

}  // namespace w2v
