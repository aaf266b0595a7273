#pragma once

#include <absl/container/inlined_vector.h>

namespace yoke::runtime {

/// For the lists that every command makes: a few allocations are a tenth of a tiny launch.
template <class T, std::size_t inline_count>
using SmallVector = absl::InlinedVector<T, inline_count>;

}  // namespace yoke::runtime
