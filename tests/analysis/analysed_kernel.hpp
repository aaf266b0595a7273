#pragma once

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "compiler/summary/footprint.hpp"

namespace yoke::compiler {

/// The summary of the kernel named `k`, from the real compiler. Throws if the source does not
/// build.
KernelSummary analyse(const std::string& source, const std::string& options = "");

struct Argument {
    std::vector<std::byte> bytes;
    std::uint64_t buffer_size_bytes = 0;
    ImageLayout image;
};

inline Argument buffer(std::uint64_t size_bytes = 1'000'000) {
    return {{}, size_bytes};
}

template <class T>
Argument value(const T& contents) {
    Argument argument{std::vector<std::byte>(sizeof contents)};
    std::memcpy(argument.bytes.data(), &contents, sizeof contents);
    return argument;
}

std::vector<Footprint> evaluate(const KernelSummary& summary,
                                const std::vector<Argument>& arguments, const GroupRange& groups,
                                const IndexReader& read_indices = {});

/// Answers from 32-bit arrays, by argument, and declines for the others. Fails the test if a query
/// is malformed.
IndexReader reader_of(std::map<std::uint32_t, std::vector<std::int32_t>> arrays);

/// Which of a buffer's bytes the ranges hold. Fails the test if they are malformed.
std::vector<bool> bytes_in(const std::vector<StridedRange>& ranges, std::uint64_t size_bytes);

bool is_subset(const std::vector<bool>& part, const std::vector<bool>& whole);

/// Ranges as `offset+length`, with `/count*stride` for each step.
std::string describe(const std::vector<StridedRange>& ranges);

}  // namespace yoke::compiler
