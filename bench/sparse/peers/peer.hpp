#pragma once

#include <vector>

#include "bench/sparse/contender.hpp"

namespace yoke::bench::spmv {

using Contenders = std::vector<std::unique_ptr<Contender>>;

/// Another library. It stays loaded for the process's life.
struct Peer {
    std::string name;
    std::string description;
    /// One contender for each of its algorithms. The fastest stands for the peer.
    Contenders (*prepare)(const Product&) = nullptr;
};

/// Throws if the library is not on this machine.
Peer load_peer(const std::string& name);

}  // namespace yoke::bench::spmv

/// What a peer's module exports.
extern "C" [[gnu::visibility("default")]] void yoke_spmv_peer(yoke::bench::spmv::Peer* peer);
