#pragma once

#include <stdexcept>

namespace yoke::compiler {

/// The engine cannot run this kernel. The text goes to the build log.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace yoke::compiler
