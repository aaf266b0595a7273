#pragma once

#include <vector>

#include "blas/tuning/gemm_parameters.hpp"

namespace yoke::blas {

/// The best by a model of the member.
GemmParameters default_parameters(const Member& member, Precision precision,
                                  const GemmShape& shape);

/// These need no scratch memory, and little of anything else.
GemmParameters modest_parameters(const Member& member, Precision precision);

/// All that the defaults are chosen from, the likeliest first.
std::vector<GemmParameters> first_candidates(const Member& member, Precision precision,
                                             const GemmShape& shape);

/// Those that suit the member and differ from `parameters` in one respect.
std::vector<GemmParameters> neighbours_of(const GemmParameters& parameters, const Member& member,
                                          Precision precision);

}  // namespace yoke::blas
