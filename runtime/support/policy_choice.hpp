#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace yoke::runtime {

enum class Policy : std::uint8_t {
    automatic,
    by_weight,
    single,
    profile,
    dynamic,
    guided,
    adaptive,
    plugin
};

/// Whether the policy deals out slabs through a BalancePolicy.
constexpr bool deals_chunks(Policy policy) {
    return policy >= Policy::profile;
}

inline constexpr const char* default_profile_file = "yoke.profile";

/// What follows a policy's name. Each policy reads its own.
struct PolicyParameters {
    bool keeps_history = true;
    std::uint64_t chunks = 0;  ///< Zero if not given.
    double factor = 2;
    std::uint64_t least_slabs = 1;
    double smoothing = 0;
    /// Absolute: the profile to read, the one for `adaptive` to record, or the plug-in.
    std::filesystem::path file;
    std::string plugin_text;
};

struct PolicyChoice {
    Policy policy = Policy::automatic;
    PolicyParameters parameters;
    std::string text;  ///< Means the same from any folder.
};

/// Reads `NAME[:KEY=VALUE...]` or `PATH[:TEXT]`. Throws std::invalid_argument with the cause.
PolicyChoice parse_policy(std::string_view text);

}  // namespace yoke::runtime
