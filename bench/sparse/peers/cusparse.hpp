#pragma once

#include "bench/sparse/peers/peer.hpp"

namespace yoke::bench::spmv {

/// On the first CUDA device. Throws if there is none, or no cuSPARSE.
Peer load_cusparse();

}  // namespace yoke::bench::spmv
