#pragma once

#include <vector>

#include "compiler/summary/integer_set.hpp"
#include "compiler/summary/lattice.hpp"

namespace yoke::compiler {

/// The points of `values` that lie in `bounds`.
struct ImagePiece {
    Lattice values;
    Interval bounds;
    bool exact = true;  ///< The form takes every one of them.
};

/// Pieces that hold every value which `form` takes on `set`.
std::vector<ImagePiece> image_of(IntegerSet set, LinearForm form);

}  // namespace yoke::compiler
