#pragma once

#include <string>
#include <vector>

#include "compiler/client/compiler_client.hpp"
#include "runtime/core/balancer.hpp"
#include "runtime/core/stats.hpp"
#include "runtime/members/team.hpp"
#include "runtime/support/settings.hpp"

namespace yoke::runtime {

class Experience;

/// The process's settings, read on first use. Null, after one logged error, if one is bad.
const Settings* process_settings();

/// What the device offers: the members' memories are caches in front of the host's.
struct MemoryLimits {
    std::uint64_t global_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
};

/// What stands behind the virtual device. It lives as long as the process.
struct Machine {
    const Settings& settings;
    Team team;
    std::vector<std::string> extensions;
    std::vector<std::string> language_features;
    ImageLimits image_limits;
    MemoryLimits memory_limits;
    std::uint64_t common_group_items;  ///< A work-group of this size suits every member.
    compiler::CompilerClient compiler;
    std::unique_ptr<Balancer> balancer;  ///< Null unless the policy deals out chunks.
    std::unique_ptr<Stats> stats;        ///< Null unless asked for.
    Experience* experience = nullptr;    ///< Null unless `auto` has choices to make.

    /// By Yoke's compiler. Without that, from the summaries or else as the lead describes it.
    compiler::CompiledProgram build(const std::string& source, const std::string& options) const;

    /// Sub-buffers start at multiples of this, which suits every member.
    std::uint64_t alignment_bytes() const;

    /// Changes whenever stored program binaries should be built again.
    std::string build_name() const;
};

/// Opens the drivers on first use. If there is no member it logs why, once, and throws ApiError.
Machine& machine();

}  // namespace yoke::runtime
