#pragma once

#include "cli/simulate/trace_contents.hpp"

namespace yoke::cli {

/// Throws std::runtime_error if the launch's shape is impossible.
scheduler::GroupBox groups_of(const trace::Launch& launch);

/// From the launch's shares, else from its outline event, else from why it ran whole, if any says.
std::optional<scheduler::Outline> outline_in(const TracedCommand& launch);

/// Whether it can stand for that launch, which may not be the one that it came from.
bool suits(const scheduler::Outline& outline, const scheduler::Step& launch);

/// Each slab of the longest axis takes its part of every buffer.
scheduler::Outline guessed_outline(const scheduler::Step& launch);

}  // namespace yoke::cli
