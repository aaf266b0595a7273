#include "tests/analysis/analysed_kernel.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/client/compiler_client.hpp"

namespace yoke::compiler {
namespace {

using Bytes = std::vector<bool>;

struct EmptyCache {
    std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("yoke-analysis-" + std::to_string(getpid()));

    ~EmptyCache() { std::filesystem::remove_all(folder); }
};

void mark(const StridedRange& range, std::size_t steps, std::uint64_t offset, Bytes& bytes) {
    if (steps == 0) {
        ASSERT_LE(offset + range.length_bytes, bytes.size());
        std::fill_n(bytes.begin() + static_cast<std::ptrdiff_t>(offset), range.length_bytes, true);
        return;
    }
    const auto [stride, count] = range.steps[steps - 1];
    for (std::uint64_t index = 0; index < count; ++index) {
        mark(range, steps - 1, offset + index * stride, bytes);
    }
}

}  // namespace

KernelSummary analyse(const std::string& source, const std::string& options) {
    static const EmptyCache cache;
    const CompilerClient client(
        YOKE_COMPILE_PATH, {cache.folder},
        {{"cl_khr_fp64", "__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_images",
          "cl_khr_byte_addressable_store", "cl_khr_int64_base_atomics",
          "cl_khr_int64_extended_atomics", "cl_khr_global_int32_base_atomics"}});
    const CompiledProgram program = client.build(source, options);
    if (program.outcome != BuildOutcome::built) throw std::runtime_error(program.log + source);
    return client.analyse(program, "k");
}

std::vector<Footprint> evaluate(const KernelSummary& summary,
                                const std::vector<Argument>& arguments, const GroupRange& groups,
                                const IndexReader& read_indices) {
    std::vector<ArgumentValue> values;
    values.reserve(arguments.size());
    for (const auto& [bytes, size, image] : arguments) values.push_back({bytes, size, image});
    return evaluate_footprints(summary, values, groups, read_indices);
}

IndexReader reader_of(std::map<std::uint32_t, std::vector<std::int32_t>> arrays) {
    return [arrays = std::move(arrays)](const IndexQuery& query) -> std::optional<IndexBounds> {
        const auto array = arrays.find(query.argument);
        if (array == arrays.end()) return std::nullopt;
        const bool is_valid = query.width_bytes == 4 && query.is_signed &&
                              (query.begin_bytes | query.end_bytes) % 4 == 0 &&
                              query.begin_bytes < query.end_bytes &&
                              query.end_bytes <= 4 * array->second.size();
        EXPECT_TRUE(is_valid) << query.begin_bytes << " to " << query.end_bytes;
        if (!is_valid) return std::nullopt;
        const auto [low, high] = std::ranges::minmax(
            std::span(array->second).first(query.end_bytes / 4).subspan(query.begin_bytes / 4));
        return IndexBounds{static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high)};
    };
}

Bytes bytes_in(const std::vector<StridedRange>& ranges, std::uint64_t size_bytes) {
    Bytes bytes(size_bytes);
    for (const StridedRange& range : ranges) {
        std::uint64_t extent = range.length_bytes;
        for (const auto& [stride, count] : range.steps) {
            EXPECT_GT(stride, extent);
            extent += stride * (count - 1);
        }
        mark(range, range.steps.size(), range.offset_bytes, bytes);
    }
    return bytes;
}

bool is_subset(const Bytes& part, const Bytes& whole) {
    return std::ranges::equal(part, whole, std::less_equal{});
}

std::string describe(const std::vector<StridedRange>& ranges) {
    std::string text;
    for (const StridedRange& range : ranges) {
        if (!text.empty()) text += " ";
        text += std::to_string(range.offset_bytes) + "+" + std::to_string(range.length_bytes);
        for (const auto& [stride, count] : range.steps) {
            text += "/" + std::to_string(count) + "*" + std::to_string(stride);
        }
    }
    return text;
}

}  // namespace yoke::compiler
