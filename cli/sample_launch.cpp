#include "cli/sample_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "runtime/core/strided_region.hpp"

namespace yoke::cli {

using namespace scheduler;
using compiler::ArgumentKind;

namespace {

constexpr Triple usual_global_sizes[] = {{65536, 1, 1}, {1024, 1024, 1}, {128, 128, 128}};
constexpr Triple usual_local_sizes[] = {{256, 1, 1}, {16, 16, 1}, {8, 8, 4}};
constexpr std::uint64_t max_size = std::uint64_t{1} << 31;
constexpr std::uint64_t max_group_items = 1024;
constexpr std::uint64_t buffer_bytes = std::uint64_t{1} << 40;

constexpr compiler::PixelFormat rgba_float{0x10b5, 0x10de};
constexpr std::uint64_t pixel_bytes = 4 * sizeof(float);
constexpr std::uint64_t max_image_size = 1 << 16;
constexpr compiler::SamplerBits usual_sampler =
    compiler::sampler::address_clamp_to_edge | compiler::sampler::filter_nearest;

/// The name of an image's type is `imageNd`, with `_array` for one more axis. A typedef hides it.
std::size_t axes_of_image(std::string_view type) {
    const std::size_t filtered = type.starts_with("image1d")   ? 1
                                 : type.starts_with("image3d") ? 3
                                                               : 2;
    return filtered + (filtered < 3 && type.ends_with("_array_t") ? 1 : 0);
}

BufferFootprint as_regions(const compiler::Footprint& footprint) {
    BufferFootprint regions;
    runtime::add_footprint(regions, footprint, 0);
    return regions;
}

std::int64_t parse_integer(std::string_view text) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || end != text.end()) {
        throw std::invalid_argument(
            fmt::format("--arg takes NAME=INTEGER, and '{}' is no integer", text));
    }
    return number;
}

}  // namespace

SampleLaunch::SampleLaunch(const compiler::KernelSignature& kernel,
                           const compiler::KernelSummary& summary, const ExplainRequest& request)
    : kernel_(kernel), summary_(summary) {
    choose_shape(request);
    choose_values(request.values);
}

/// An axis is in use if neighbouring groups along it touch different bytes.
std::uint32_t SampleLaunch::axes_in_use() {
    shape_ = {3, {}, usual_global_sizes[2], usual_local_sizes[2]};
    choose_values({});
    const std::vector<compiler::Footprint> at_origin = footprints({});
    for (std::uint32_t axis = 2; axis > 0; --axis) {
        GroupBox next;
        next.end[axis] = ++next.begin[axis] + 1;
        const auto are_alike = [](const compiler::Footprint& a, const compiler::Footprint& b) {
            return as_regions(a).may_read == as_regions(b).may_read &&
                   as_regions(a).all_written() == as_regions(b).all_written();
        };
        if (!std::ranges::equal(at_origin, footprints(next), are_alike)) return axis + 1;
    }
    return 1;
}

void SampleLaunch::choose_shape(const ExplainRequest& request) {
    const std::size_t given = std::max(request.global_size.size(), request.local_size.size());
    const std::uint32_t axes = given > 0 ? static_cast<std::uint32_t>(given) : axes_in_use();
    shape_ = {axes, {}, usual_global_sizes[axes - 1], usual_local_sizes[axes - 1]};
    if (kernel_.required_local_size != Triple{}) shape_.local_size = kernel_.required_local_size;
    std::ranges::copy(request.global_size, shape_.global_size.begin());
    std::ranges::copy(request.local_size, shape_.local_size.begin());

    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::uint64_t& global = shape_.global_size[axis];
        const std::uint64_t local = shape_.local_size[axis];
        if (global == 0 || global > max_size || local == 0 || local > max_group_items ||
            volume(shape_.local_size) > max_group_items) {
            throw std::invalid_argument(
                "--global takes sizes from 1 to 2^31, and --local a work-group of 1 to 1024 items");
        }
        global = (global + local - 1) / local * local;
    }
}

/// Scalars are most often sizes, so by default each is the launch's width.
void SampleLaunch::choose_values(const std::vector<std::string>& given) {
    numbers_.clear();
    values_.clear();
    for (const compiler::ArgumentInfo& argument : kernel_.arguments) {
        const bool is_sampler = argument.kind == ArgumentKind::sampler;
        std::int64_t& number =
            numbers_.emplace_back(is_sampler ? usual_sampler : shape_.global_size[0]);
        for (const std::string_view entry : given) {
            const std::size_t equals = entry.find('=');
            const std::int64_t value = parse_integer(entry.substr(equals + 1));
            if (entry.substr(0, equals) == argument.name) number = value;
        }
        auto& bytes =
            values_.emplace_back(argument.kind == ArgumentKind::value ? argument.size_bytes : 0);
        if (is_sampler) bytes.resize(sizeof usual_sampler);
        // Structs and vectors are taken to be made of 32-bit fields.
        const std::size_t field =
            bytes.size() <= sizeof number && !argument.type_name.ends_with('2') ? bytes.size() : 4;
        for (std::size_t at = 0; at < bytes.size(); at += field) {
            std::memcpy(&bytes[at], &number, std::min(field, bytes.size() - at));
        }
    }
}

std::string SampleLaunch::description() const {
    const auto sizes = [this](const Triple& size) {
        return fmt::to_string(fmt::join(std::span(size).first(shape_.dimensions), " x "));
    };
    std::string text = fmt::format("{} work-items in groups of {}", sizes(shape_.global_size),
                                   sizes(shape_.local_size));
    if (std::ranges::count(kernel_.arguments, ArgumentKind::image, &compiler::ArgumentInfo::kind) >
        0) {
        text += ", on RGBA float images";
    }
    for (const std::uint32_t index : summary_.footprint_arguments) {
        text += fmt::format(", {} = {}", kernel_.arguments.at(index).name, numbers_[index]);
    }
    return text;
}

compiler::ArgumentValue SampleLaunch::argument_value(std::size_t index) const {
    const compiler::ArgumentInfo& argument = kernel_.arguments[index];
    if (argument.kind == ArgumentKind::global_pointer ||
        argument.kind == ArgumentKind::constant_pointer) {
        return {{}, buffer_bytes};
    }
    if (argument.kind != ArgumentKind::image) return {values_[index]};
    Triple size{1, 1, 1};
    for (std::size_t axis = 0; axis < axes_of_image(argument.type_name); ++axis) {
        size[axis] =
            std::min(shape_.global_size[axis < shape_.dimensions ? axis : 0], max_image_size);
    }
    const std::uint64_t row = size[0] * pixel_bytes, slice = size[1] * row;
    return {{}, size[2] * slice, {size, pixel_bytes, row, slice}};
}

compiler::Specialisation SampleLaunch::specialisation(const runtime::Settings& settings) const {
    compiler::Specialisation result{shape_.local_size, true, true, settings.disabled_passes,
                                    settings.instruction_set};
    for (std::size_t index = 0; index < numbers_.size(); ++index) {
        const ArgumentKind kind = kernel_.arguments[index].kind;
        if (kind == ArgumentKind::image) result.image_formats.push_back(rgba_float);
        if (kind == ArgumentKind::sampler) result.samplers.push_back(numbers_[index]);
    }
    return result;
}

std::vector<compiler::Footprint> SampleLaunch::footprints(const GroupBox& groups) const {
    std::vector<compiler::ArgumentValue> arguments(values_.size());
    for (std::size_t index = 0; index < values_.size(); ++index)
        arguments[index] = argument_value(index);
    return evaluate_footprints(summary_, arguments, runtime::group_range(shape_, groups));
}

Split SampleLaunch::split_in_two() const {
    if (!kernel_.rewrite_failure.empty()) return {{}, kernel_.rewrite_failure};
    if (!summary_.whole_reason.empty()) return {{}, summary_.whole_reason};
    std::vector<std::string> names(kernel_.arguments.size());
    std::ranges::transform(kernel_.arguments, names.begin(), &compiler::ArgumentInfo::name);
    const auto regions_of = [this](const GroupBox& groups) {
        std::vector<BufferFootprint> regions;
        for (const compiler::Footprint& footprint : footprints(groups)) {
            regions.push_back(as_regions(footprint));
            regions.back().size_bytes = size_bytes(regions.size() - 1);
        }
        return regions;
    };
    const MemberWeight halves[] = {{MemberId{0}, 1}, {MemberId{1}, 1}};
    Split split = plan_split(shape_.all_groups(), halves, regions_of, names);
    if (summary_.prints && split.sharing.is_speculative()) {
        return {{}, "it would print twice if its shares conflicted"};
    }
    return split;
}

}  // namespace yoke::cli
