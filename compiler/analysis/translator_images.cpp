#include <cmath>
#include <cstddef>

#include "compiler/analysis/translator.hpp"
#include "compiler/summary/image.hpp"

namespace yoke::compiler {
namespace {

constexpr std::size_t stride_fields[] = {offsetof(ImageLayout, pixel_bytes),
                                         offsetof(ImageLayout, row_pitch_bytes),
                                         offsetof(ImageLayout, slice_pitch_bytes)};

NodeId layout_field(ExpressionGraph& graph, unsigned argument, std::size_t offset) {
    return graph.leaf(Op::image_layout,
                      ArgumentField{argument, static_cast<std::uint32_t>(offset)}.packed());
}

NodeId size_along(ExpressionGraph& graph, unsigned argument, unsigned axis) {
    return layout_field(graph, argument,
                        offsetof(ImageLayout, size) + axis * sizeof(std::uint64_t));
}

/// Whether `least <= value < end`, as signed numbers.
NodeId is_between(ExpressionGraph& graph, NodeId least, NodeId value, NodeId end) {
    const NodeId is_low = graph.binary(Op::sless, value, least);
    return graph.both(graph.negation(is_low), graph.binary(Op::sless, value, end));
}

NodeId whole_number(ExpressionGraph& graph, double value) {
    return graph.constant(static_cast<std::int64_t>(value));
}

}  // namespace

PixelAccess Translator::pixel_of(const ImageCall& call, unsigned argument, const Block& place) {
    const NodeId zero = graph_.constant(0);
    PixelAccess pixel{zero, graph_.boolean(true)};
    for (unsigned axis = call.axes(); axis-- > 0;) {
        const NodeId size = size_along(graph_, argument, axis);
        NodeId index = pixel_index(call, axis, place);
        if (call.colour) {
            pixel.happens = graph_.both(pixel.happens, is_between(graph_, zero, index, size));
        } else {
            const NodeId last = graph_.binary(Op::sub, size, graph_.constant(1));
            index = graph_.binary(Op::smax, graph_.binary(Op::smin, index, last), zero);
        }
        const NodeId stride = layout_field(graph_, argument, stride_fields[axis]);
        pixel.offset = graph_.binary(Op::add, pixel.offset, graph_.binary(Op::mul, index, stride));
    }
    return pixel;
}

std::optional<NodeId> Translator::image_size(const ImageCall& call, Lane lane, unsigned width) {
    const auto* image = llvm::dyn_cast<llvm::Argument>(call.image);
    const std::optional<unsigned> axis = call.axis_measured(lane);
    if (!axis || !image) return std::nullopt;
    return graph_.resize(size_along(graph_, image->getArgNo(), *axis), width, Op::zext);
}

/// Whether the sampler's bits under the mask are the given ones.
NodeId Translator::sampler_has(const llvm::Value& source, std::uint32_t mask, std::uint32_t bits,
                               const Block& place) {
    constexpr unsigned width = 8 * sizeof(SamplerBits);
    if (const std::optional<SamplerBits> known = sampler_constant(source)) {
        return graph_.boolean((*known & mask) == bits);
    }
    const auto* parameter = llvm::dyn_cast<llvm::Argument>(&source);
    if (!parameter) return unknown(1, place);
    const NodeId all =
        graph_.leaf(Op::argument, ArgumentField{parameter->getArgNo()}.packed(), width);
    const NodeId field = graph_.binary(Op::bit_and, all, graph_.constant(mask, width));
    return graph_.binary(Op::equal, field, graph_.constant(bits, width));
}

/// Any of the positions along the axis that the call may use, before they are clamped to the image.
NodeId Translator::pixel_index(const ImageCall& call, unsigned axis, const Block& place) {
    const bool is_real = call.coordinate->getType()->isFPOrFPVectorTy();
    const std::optional<GridCoordinate> grid =
        is_real ? grid_coordinate_of(*call.coordinate, axis) : GridCoordinate{};
    if (!grid) return unknown(64, place);
    const NodeId base = is_real ? sum_of(*grid, place)
                                : graph_.resize(value(*call.coordinate, axis, place), 64, Op::sext);
    if (!call.sampler) return base;

    const auto any_step = [&](double first, double last) {
        const NodeId low = graph_.binary(Op::add, base, whole_number(graph_, first));
        if (first == last) return low;
        const NodeId span = whole_number(graph_, last - first);
        return graph_.binary(Op::add, low, graph_.binary(Op::umin, unknown(64, place), span));
    };
    const double offset = grid->offset;
    if (axis == call.filtered_axes)
        return any_step(std::ceil(offset - 0.5), std::floor(offset + 0.5));

    const auto has = [&](SamplerBits mask, SamplerBits bits) {
        return sampler_has(*call.sampler, mask, bits, place);
    };
    // Filtering at an integer coordinate is undefined, and devices lean either way.
    const NodeId filtered =
        any_step(std::floor(offset - 0.5), is_real ? std::floor(offset + 0.5) : 1);
    const NodeId near = graph_.select(has(sampler::filter_linear, 0),
                                      any_step(std::floor(offset), std::floor(offset)), filtered);
    const NodeId may_be_far =
        graph_.any_of({has(sampler::normalised, sampler::normalised),
                       has(sampler::address_mask, sampler::address_repeat),
                       has(sampler::address_mask, sampler::address_mirrored_repeat)});
    return graph_.select(may_be_far, unknown(64, place), near);
}

/// The sum of the terms, or any value where floating point would round it.
NodeId Translator::sum_of(const GridCoordinate& coordinate, const Block& place) {
    NodeId sum = graph_.constant(0);
    NodeId is_exact = graph_.boolean(true);
    for (const auto& [source, lane, is_signed, is_subtracted] : coordinate.terms) {
        const NodeId term =
            graph_.resize(value(*source, lane, place), 64, is_signed ? Op::sext : Op::zext);
        const NodeId least = whole_number(graph_, is_signed ? -GridCoordinate::max_term : 0);
        const NodeId end = whole_number(graph_, GridCoordinate::max_term);
        is_exact = graph_.both(is_exact, is_between(graph_, least, term, end));
        sum = graph_.binary(is_subtracted ? Op::sub : Op::add, sum, term);
    }
    return graph_.select(is_exact, sum, unknown(64, place));
}

}  // namespace yoke::compiler
