#pragma once

#include "compiler/vector/shapes.hpp"

namespace yoke::compiler::packets {

struct Refusal {
    std::string reason;
    std::uint32_t line = 0;
};

/// What would make packets behave otherwise than single work-items, if anything would.
std::optional<Refusal> find_obstacle(const Shapes& shapes, bool needs_lockstep);

}  // namespace yoke::compiler::packets
