#include "tests/analysis/analysed_kernel.hpp"

#include <unistd.h>

#include <stdexcept>

#include "compiler/client/compiler_client.hpp"

namespace yoke::compiler {
namespace {

struct EmptyCache {
    std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("yoke-analysis-" + std::to_string(getpid()));

    ~EmptyCache() { std::filesystem::remove_all(folder); }
};

}  // namespace

KernelSummary analyse(const std::string& source, const std::string& options) {
    static const EmptyCache cache;
    const CompilerClient client(YOKE_COMPILE_PATH, cache.folder,
                                {{"cl_khr_fp64", "__opencl_c_fp64", "__opencl_c_int64",
                                  "__opencl_c_images", "cl_khr_byte_addressable_store"}});
    const CompiledProgram program = client.build(source, options);
    if (program.outcome != BuildOutcome::built) throw std::runtime_error(program.log + source);
    return client.analyse(program, "k");
}

std::vector<Footprint> evaluate(const KernelSummary& summary,
                                const std::vector<Argument>& arguments, const GroupRange& groups) {
    std::vector<ArgumentValue> values;
    values.reserve(arguments.size());
    for (const auto& [bytes, size] : arguments) values.push_back({bytes, size});
    return evaluate_footprints(summary, values, groups);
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
