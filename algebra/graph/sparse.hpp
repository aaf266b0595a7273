#pragma once

#include "algebra/graph/pattern.hpp"

namespace yoke::algebra {

/// What sparse/ needs to store a matrix, and what it made of that for each queue.
class LibraryMatrix {
public:
    std::shared_ptr<const Pattern> pattern;
    std::shared_ptr<const std::vector<std::byte>> values;  ///< In the pattern's order.
    bool is_transposed = false;

    /// The session's own, under its lock.
    std::shared_ptr<void> stored;
    std::weak_ptr<void> owner;
};

struct untyped::SparseRows {
    std::shared_ptr<const Pattern> pattern;
    Array values;
    bool is_uniform = false;  ///< Whether the values are known to be all the same.
    /// For it and its transpose, if the values are real numbers that came from the host.
    std::array<std::shared_ptr<LibraryMatrix>, 2> for_library;
    Lazy<std::shared_ptr<SparseRows>> transposed;
};

}  // namespace yoke::algebra
