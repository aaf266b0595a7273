#pragma once

#include "runtime/core/auto/kernel_history.hpp"

/// What `auto` leaves in the cache, as text. An entry that is damaged, of another version or for
/// another number of members reads as empty, since it can be learnt again.
namespace yoke::runtime {

std::string encode_lessons(const KernelLessons& lessons);
KernelLessons decode_lessons(std::string_view text, std::size_t members);

/// Bytes a second, or zero: the host's copies, and then each member's link.
std::string encode_rates(const std::vector<double>& rates);
std::vector<double> decode_rates(std::string_view text, std::size_t members);

}  // namespace yoke::runtime
