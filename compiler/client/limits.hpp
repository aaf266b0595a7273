#pragma once

#include <cstdint>
#include <string_view>

namespace yoke::compiler {

/// What the compiler may use for one request.
struct CompileLimits {
    unsigned seconds = 300;
    std::uint64_t memory_bytes = std::uint64_t{8} << 30;
};

/// A compiler that reaches a limit prints this and the limit, and exits. Its status would not do:
/// the application may reap it.
constexpr std::string_view past_limit_mark = "past the limit of ";

}  // namespace yoke::compiler
