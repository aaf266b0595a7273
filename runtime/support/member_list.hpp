#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/support/emulation.hpp"

namespace yoke::runtime {

/// One entry of `--members`.
struct MemberRequest {
    std::string name;  ///< In lower case.
    bool private_memory = false;
    double weight = 1;
    unsigned threads = 0;              ///< Zero if not given.
    std::uint64_t capacity_bytes = 0;  ///< Zero if not given.
    Emulation emulation;
    std::string host;  ///< Only for `remote`.
    unsigned port = 0;

    bool is_remote() const { return !host.empty(); }
    std::string server() const { return host + ':' + std::to_string(port); }

    bool operator==(const MemberRequest&) const = default;
};

/// Reads `NAME[:KEY=VALUE...],...`. Throws std::invalid_argument with the cause.
std::vector<MemberRequest> parse_member_list(std::string_view text);

}  // namespace yoke::runtime
