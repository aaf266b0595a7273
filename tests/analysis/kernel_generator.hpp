#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "compiler/summary/footprint.hpp"

namespace yoke::compiler {

struct Store {
    std::int64_t offset = 0;
    std::int64_t size_bytes = 0;
    std::int64_t part_bytes = 0;  ///< Of each scalar or aligned vector in it.

    auto operator<=>(const Store&) const = default;
};

/// What the work-items of a launch did to one buffer, by byte offset.
struct Trace {
    std::set<std::int64_t> read;
    std::set<std::int64_t> written;
    std::map<AtomicOperation, std::set<std::int64_t>> atomics;
    std::set<Store> stores;
    /// False when a work-item ran too long or divided by zero, so that the trace proves nothing.
    bool complete = true;
};

struct Inputs {
    std::array<std::int32_t, 3> scalars{};
    std::array<std::int32_t, 64> data{};
    GroupRange groups;
};

/// Random OpenCL C statements, with an interpreter for them.
struct GeneratedBody {
    /// Uses `global short* p`, `global const int* data` and the ints `v0`, `v1` and `v2`.
    /// Loads past the ends of `data` give values that it does not hold.
    std::string source;
    std::function<Trace(const Inputs&)> run;
};

GeneratedBody generate_body(std::mt19937_64& random);
Inputs generate_inputs(std::mt19937_64& random);

}  // namespace yoke::compiler
