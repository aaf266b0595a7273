#include "cli/explain.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "cli/environment.hpp"
#include "cli/sample_launch.hpp"
#include "compiler/client/compiler_client.hpp"
#include "runtime/members/device_language.hpp"
#include "runtime/members/engine/engine_profile.hpp"

namespace yoke::cli {
namespace {

using namespace compiler;

constexpr std::uintmax_t max_source_bytes = 64 << 20;
constexpr std::size_t max_ranges_shown = 4;

std::string read_source(const std::string& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error)
        throw std::invalid_argument(fmt::format("cannot read {}: {}", file, error.message()));
    if (size > max_source_bytes) throw std::invalid_argument(file + " is larger than 64 MiB");
    const std::ifstream stream(file, std::ios::binary);
    if (!stream)
        throw std::invalid_argument(fmt::format("cannot read {}: {}", file, std::strerror(errno)));
    std::ostringstream text;
    text << stream.rdbuf();
    std::string source = std::move(text).str();
    if (source.find('\0') != source.npos) {
        throw std::invalid_argument(file + " is binary or UTF-16; save it as UTF-8");
    }
    return source;
}

std::string describe(const StridedRange& range, std::uint64_t size_bytes) {
    if (range.offset_bytes + range.length_bytes == size_bytes) {
        return range.offset_bytes == 0 ? "any byte"
                                       : fmt::format("any byte from {}", range.offset_bytes);
    }
    std::string text = fmt::format("{} bytes at {}", range.length_bytes, range.offset_bytes);
    for (const auto& [stride, count] : range.steps)
        text += fmt::format(", {} times {} apart", count, stride);
    return text;
}

std::string describe(const std::vector<StridedRange>& ranges, std::uint64_t size_bytes) {
    std::vector<std::string> parts;
    for (const StridedRange& range : ranges) {
        if (parts.size() < max_ranges_shown) parts.push_back(describe(range, size_bytes));
    }
    if (ranges.size() > parts.size())
        parts.push_back(fmt::format("and {} more", ranges.size() - parts.size()));
    return fmt::to_string(fmt::join(parts, "; "));
}

void print_footprints(const KernelSignature& kernel, const SampleLaunch& launch) {
    // A group in the middle is clear of the edges' special cases.
    scheduler::GroupBox middle;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        middle.begin[axis] = launch.shape().all_groups().end[axis] / 2;
        middle.end[axis] = middle.begin[axis] + 1;
    }
    fmt::print("  Footprints of group ({}):\n",
               fmt::join(std::span(middle.begin).first(launch.shape().dimensions), ", "));
    const std::vector<Footprint> footprints = launch.footprints(middle);
    for (std::size_t index = 0; index < footprints.size(); ++index) {
        const auto print = [&](const char* verb, const std::string& ranges) {
            if (!ranges.empty())
                fmt::print("    {} {} {}\n", kernel.arguments[index].name, verb, ranges);
        };
        const std::uint64_t size = launch.size_bytes(index);
        const std::string may_write = describe(footprints[index].may_write, size);
        const std::string must_write = describe(footprints[index].must_write, size);
        print("may be read:", describe(footprints[index].may_read, size));
        if (may_write != must_write) print("may be written:", may_write);
        print("is written:", must_write);
    }
}

void print_split(const SampleLaunch& launch, const KernelSummary& summary) {
    const scheduler::Split split = launch.split_in_two();
    if (split.shares.empty()) return fmt::print("  Runs whole: {}\n", split.whole_reason);
    const scheduler::Triple& second = split.shares.back().groups.begin;
    fmt::print("  Splits along axis {}{}\n", std::ranges::max_element(second) - second.begin(),
               summary.needs_lockstep
                   ? ", but only among members like the lead, as it may rely on lockstep"
                   : "");
}

void print_passes(const NativeBuild& build) {
    if (!build.kernel) return fmt::print("  The CPU engine cannot compile it: {}\n", build.log);
    fmt::print("  CPU engine:\n");
    for (const Remark& remark : build.kernel->remarks()) {
        fmt::print("    {:17} {:3}  {}{}\n", remark.pass, remark.applied ? "yes" : "no",
                   remark.line > 0 ? fmt::format("line {}: ", remark.line) : "", remark.text);
    }
}

}  // namespace

void explain(const ExplainRequest& request, const runtime::Settings& settings) {
    const DeviceDialect dialect{runtime::language_led_by(runtime::engine_profile()).all_names()};
    const CompilerClient client(find_platform_library().parent_path() / "yoke/yoke-compile",
                                settings.cache_folder, dialect);

    const std::string source = read_source(request.file);
    std::string folder = std::filesystem::absolute(request.file).parent_path();
    if (folder.find_first_of("\"\\") != folder.npos) folder = ".";  // It could not be quoted.
    const CompiledProgram program =
        client.build(source, fmt::format("{} -I\"{}\"", request.build_options, folder));
    if (program.outcome != BuildOutcome::built) {
        throw std::invalid_argument(
            fmt::format("{} does not build:\n{}", request.file, program.log));
    }
    if (program.kernels.empty()) throw std::invalid_argument(request.file + " has no kernels");
    for (const std::string_view entry : request.values) {
        const auto has_it = [name =
                                 entry.substr(0, entry.find('='))](const KernelSignature& kernel) {
            return std::ranges::count(kernel.arguments, name, &ArgumentInfo::name) > 0;
        };
        if (std::ranges::none_of(program.kernels, has_it)) {
            throw std::invalid_argument(fmt::format("--arg {} names no kernel's argument", entry));
        }
    }

    for (const KernelSignature& kernel : program.kernels) {
        const KernelSummary summary = client.analyse(program, kernel.name);
        const SampleLaunch launch(kernel, summary, request);
        fmt::print("{}, for {}\n", kernel.name, launch.description());
        print_footprints(kernel, launch);
        print_split(launch, summary);
        print_passes(client.build_native(program.whole_source, program.member_options, kernel.name,
                                         launch.specialisation(settings)));
        fmt::print("\n");
    }
}

}  // namespace yoke::cli
