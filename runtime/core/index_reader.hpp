#pragma once

#include "compiler/summary/footprint.hpp"
#include "runtime/core/launch.hpp"

namespace yoke::runtime {

/// Scans a launch's index arrays, on the host. It may block, and is for use while the StorageLock
/// is held and all that the launch follows has ended. The arguments must outlive it.
compiler::IndexReader index_reader(const Launch& launch, Execution& execution);

}  // namespace yoke::runtime
