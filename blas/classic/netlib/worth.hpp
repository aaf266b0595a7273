// Which calls have work to do, and which have enough to repay the copies to the device and back.

#pragma once

#include "blas/classic/call.hpp"

namespace yoke::blas::netlib {

/// No call pays that has a smaller size, since it does too little with each element it moves.
constexpr int smallest_paying_size = 128;

/// The reference BLAS's quick returns, after which no array has been read.
bool returns_at_once(const classic::Call& call);

bool pays(const classic::Call& call, Precision precision);

/// A rough count of real multiplications, for level 3. It is 0 for other levels.
double multiplications(const classic::Call& call, Precision precision);

}  // namespace yoke::blas::netlib
