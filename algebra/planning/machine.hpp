#pragma once

#include <yoke/algebra/session.hpp>

namespace yoke::algebra {

/// What planning needs to know of the device. The limits are those that every member meets.
struct Machine {
    bool is_gpu = false;
    Index units = 1;  ///< Of all the members of the kind that kernels are laid out for.
    Index members = 1;
    Index max_group_items = 256;  ///< A power of two, up to this.
    Index local_bytes = 32'000;
    Index max_buffer_bytes = Index{1} << 30;

    // Typical costs, in seconds. Only their ratios matter.

    double operation_cost() const { return 1 / (units * (is_gpu ? 150e9 : 25e9)); }
    double byte_cost() const { return 1 / (units * (is_gpu ? 20e9 : 8e9)); }
    double launch_cost() const { return is_gpu ? 4e-6 : 2e-6; }
    /// Of giving every member a byte that one has computed.
    double sharing_cost() const { return (members - 1) / 20e9; }

    /// So many work-items keep it busy.
    Index busy_items() const { return units * (is_gpu ? 1024 : 256); }
};

}  // namespace yoke::algebra
