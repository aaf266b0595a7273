#pragma once

#include <string_view>

namespace yoke::runtime {

/// Why a launch ran whole.
struct WholeReason {
    std::string_view text;
    /// It comes from the kernel's code, so it tells the user more than one that will pass.
    bool is_about_kernel = false;
};

}  // namespace yoke::runtime
