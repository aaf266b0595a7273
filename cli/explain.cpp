#include "cli/explain.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <set>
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

const char* name_of(AtomicOperation operation) {
    switch (operation) {
        case AtomicOperation::add: return "add";
        case AtomicOperation::signed_min: return "signed min";
        case AtomicOperation::unsigned_min: return "unsigned min";
        case AtomicOperation::signed_max: return "signed max";
        case AtomicOperation::unsigned_max: return "unsigned max";
        case AtomicOperation::bit_and: return "and";
        case AtomicOperation::bit_or: return "or";
        case AtomicOperation::bit_xor: return "xor";
        default: return "in an order that matters";
    }
}

/// Says which part of a *may* set is known, unless all of it is.
std::string describe(const std::vector<StridedRange>& may, const std::vector<StridedRange>& known,
                     std::uint64_t size_bytes) {
    std::string all = describe(may, size_bytes);
    const std::string part = describe(known, size_bytes);
    if (all == part) return all;
    return all + (part.empty() ? " (only a bound)" : " (only a bound, but for " + part + ")");
}

std::string describe_stores(const Footprint& footprint, StoredType type) {
    if (footprint.store_unit_bytes == 0) return {};
    constexpr const char* type_names[] = {"", " of half", " of float", " of double"};
    std::string text = fmt::format("{} bytes", footprint.store_unit_bytes);
    if (footprint.store_cell_bytes != footprint.store_unit_bytes) {
        text =
            fmt::format("{} to {} bytes", footprint.store_unit_bytes, footprint.store_cell_bytes);
    }
    return text + (type <= StoredType::double_precision ? type_names[static_cast<int>(type)] : "");
}

void print_footprint(const std::string& name, const Footprint& footprint, std::uint64_t size_bytes,
                     StoredType type) {
    const auto print = [&](const std::string& verb, const std::string& text) {
        if (!text.empty()) fmt::print("    {} {}: {}\n", name, verb, text);
    };
    const std::string may_write = describe(footprint.may_write, footprint.known_write, size_bytes);
    const std::string must_write = describe(footprint.must_write, size_bytes);
    print("may be read", describe(footprint.may_read, footprint.known_read, size_bytes));
    if (may_write != must_write) print("may be written", may_write);
    print("is written", must_write);
    print("is stored in units of", describe_stores(footprint, type));
    for (const auto& [operation, width_bytes, ranges] : footprint.atomics) {
        print(fmt::format("has {}-bit atomics, {}", 8 * width_bytes, name_of(operation)),
              describe(ranges, size_bytes));
    }
}

void print_footprints(const KernelSignature& kernel, const KernelSummary& summary,
                      const SampleLaunch& launch) {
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
        const bool has_type = index < summary.stored_types.size();
        print_footprint(kernel.arguments[index].name, footprints[index], launch.size_bytes(index),
                        has_type ? summary.stored_types[index] : StoredType::other);
    }
}

void print_notes(const KernelSignature& kernel, const KernelSummary& summary) {
    std::vector<std::string> names;
    names.reserve(summary.index_arguments.size());
    for (const std::uint32_t index : summary.index_arguments) {
        names.push_back(kernel.arguments.at(index).name);
    }
    if (!names.empty()) {
        fmt::print("  A launch narrows these by the contents of: {}\n", fmt::join(names, ", "));
    }
    for (const std::string& text : summary.ignored_directives) {
        fmt::print("  Ignores the directive for {}\n", text);
    }
}

const char* describe(scheduler::MergeRule rule) {
    if (is_combination(rule)) return "Combines the shares' atomics on";
    return may_conflict(rule) ? "Runs again whole if shares conflict over"
                              : "Merges the shares' stores to";
}

void print_merges(const KernelSignature& kernel, const scheduler::Sharing& sharing) {
    std::set<std::pair<std::size_t, std::string_view>> lines;
    for (const scheduler::Merge& merge : sharing.merges)
        lines.emplace(merge.buffer, describe(merge.rule));
    for (const auto& [argument, action] : lines) {
        fmt::print("    {} {}\n", action, kernel.arguments[argument].name);
    }
}

void print_split(const KernelSignature& kernel, const KernelSummary& summary,
                 const SampleLaunch& launch) {
    const scheduler::Split split = launch.split_in_two();
    if (split.shares.empty()) return fmt::print("  Runs whole: {}\n", split.whole_reason);
    const scheduler::Triple& second = split.shares.back().groups.begin;
    fmt::print("  Splits along axis {}{}\n", std::ranges::max_element(second) - second.begin(),
               summary.needs_lockstep
                   ? ", but only among members like the lead, as it may rely on lockstep"
                   : "");
    print_merges(kernel, split.sharing);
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
    if (!settings.has_compiler) throw std::invalid_argument("explain needs Yoke's compiler");
    const DeviceDialect dialect{runtime::language_led_by(runtime::engine_profile()).all_names()};
    const CompilerClient client(helpers_folder() / "yoke-compile", settings.cache, dialect,
                                settings.directives, settings.compile_limits);

    const std::string source = read_source(request.file);
    std::string folder = std::filesystem::absolute(request.file).parent_path();
    if (folder.find_first_of("\"\\") != folder.npos) folder = ".";  // It could not be quoted.
    const CompiledProgram program =
        client.build(source, fmt::format("{} -I\"{}\"", request.build_options, folder));
    if (program.outcome != BuildOutcome::built) {
        throw std::invalid_argument(
            fmt::format("{} does not build:\n{}", request.file, program.log));
    }
    if (program.log.find(ignored_directive_warning) != std::string::npos) {
        fmt::print(stderr, "{}", program.log);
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
        print_footprints(kernel, summary, launch);
        print_notes(kernel, summary);
        print_split(kernel, summary, launch);
        print_passes(client.build_native(program.whole_source, program.member_options, kernel.name,
                                         launch.specialisation(settings)));
        fmt::print("\n");
    }
}

}  // namespace yoke::cli
