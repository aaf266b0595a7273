#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "compiler/summary/footprint.hpp"

namespace yoke::compiler {

/// What the work-items of a launch did to one buffer, by byte offset.
struct Trace {
    std::set<std::int64_t> read;
    std::set<std::int64_t> written;
    /// False when a work-item ran too long or divided by zero, so that the trace proves nothing.
    bool complete = true;
};

struct Inputs {
    std::array<std::int32_t, 3> scalars{};
    std::array<std::int32_t, 16> data{};
    GroupRange groups;
};

/// Random OpenCL C statements, with an interpreter for them.
struct GeneratedBody {
    /// Uses `global short* p`, `global const int* data` and the ints `v0`, `v1` and `v2`.
    std::string source;
    std::function<Trace(const Inputs&)> run;
};

GeneratedBody generate_body(std::mt19937_64& random);
Inputs generate_inputs(std::mt19937_64& random);

}  // namespace yoke::compiler
