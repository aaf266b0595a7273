#pragma once

#include <yoke/blas/untyped.hpp>

#include "blas/classic/operands.hpp"

namespace yoke::blas::classic {

/// Enqueues a routine that `operands_of` knows. An `Error` names the arrays as `Call` does.
void perform(const untyped::On& on, const Call& call, const Operands& operands);

}  // namespace yoke::blas::classic
