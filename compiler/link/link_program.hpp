#pragma once

#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// Answers a `link` request: makes a library of the units, or builds them as one source.
Reply link_program(const Request& request);

}  // namespace yoke::compiler
