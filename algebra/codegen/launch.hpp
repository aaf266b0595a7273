#pragma once

#include "algebra/planning/graph.hpp"

namespace yoke::algebra {

/// Where a kernel's argument comes from.
struct Binding {
    enum class Source { buffer, scratch, argument, size };

    Source source;
    VertexId vertex = no_vertex;
    Index index =
        0;  ///< Which field, scratch buffer or argument of the recipe, or the size itself.

    bool operator==(const Binding&) const = default;
};

struct Launch {
    std::string name;
    std::string source;
    std::vector<Binding> bindings;
    std::array<std::size_t, 3> items{1, 1, 1};
    std::array<std::size_t, 3> group{1, 1, 1};
};

/// How a task is carried out.
struct TaskCode {
    std::string mapping;  ///< In words.
    bool clears_result = false;
    std::vector<Index> scratch_bytes;
    std::vector<Launch> launches;
};

}  // namespace yoke::algebra
