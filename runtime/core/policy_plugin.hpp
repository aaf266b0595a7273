#pragma once

#include <filesystem>
#include <memory>

#include "scheduler/balance.hpp"

namespace yoke::runtime {

/// Loads a plug-in of `yoke/policy.h` for good, and starts it. Throws std::invalid_argument with
/// the cause.
std::unique_ptr<scheduler::BalancePolicy> load_policy_plugin(const std::filesystem::path& file,
                                                             const std::string& parameters);

}  // namespace yoke::runtime
