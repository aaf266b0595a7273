#include "runtime/members/vendor_calls.hpp"

#include <fmt/format.h>

#include "runtime/members/vendor_images.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

constexpr const char* operation_names[] = {"launch a kernel", "write memory", "read memory",
                                           "copy memory",     "fill memory",  "fill an image",
                                           "queue a marker"};
static_assert(std::size(operation_names) == std::variant_size_v<Operation>);

cl_mem handle_of(const Allocation& allocation) {
    return VendorAllocation::of(allocation).handle();
}

/// One end of a rectangle copy, in the terms that OpenCL takes.
struct RectangleEnd {
    RectangleEnd(const Extent& extent, const Layout& layout)
        : row_pitch(layout.row_pitch),
          slice_pitch(extent.slices > 1 ? layout.slice_pitch : 0),
          origin{layout.offset % row_pitch, layout.offset / row_pitch, 0} {}

    std::size_t row_pitch;
    std::size_t slice_pitch;
    std::array<std::size_t, 3> origin;
};

/// All but the block's last slice, and that slice; or the same for rows, if it has one slice.
std::pair<Block, Block> without_last(const Block& block) {
    std::pair parts{block, block};
    auto& [rest, last] = parts;
    const auto axis = block.extent.slices > 1 ? &Extent::slices : &Extent::rows;
    const std::uint64_t index = --(rest.extent.*axis);
    last.extent.*axis = 1;
    for (Layout* end : {&last.buffer, &last.other}) {
        end->offset += index * (axis == &Extent::slices ? end->slice_pitch : end->row_pitch);
    }
    return parts;
}

/// NVIDIA's driver (580) wants the gap after the last row or slice to lie in the buffer too.
bool has_room_for_last_gap(const Extent& extent, const Layout& layout, std::uint64_t size_bytes) {
    const std::uint64_t first_row = layout.offset - layout.offset % layout.row_pitch;
    return first_row + (extent.slices > 1 ? extent.slices * layout.slice_pitch
                                          : extent.rows * layout.row_pitch) <=
           size_bytes;
}

/// Cuts a block into parts that every driver's rectangle calls take, and calls `visit(Block)` for
/// each. `sizes` are those of the memories at its two ends.
void for_each_rectangle(const Block& whole, std::array<std::uint64_t, 2> sizes, auto&& visit) {
    const Block block = simplified(whole);
    const auto& [extent, near, far] = block;
    if (extent.row_count() == 1) return visit(block);
    if (extent.slices > 1 &&
        (near.slice_pitch % near.row_pitch != 0 || far.slice_pitch % far.row_pitch != 0)) {
        // The host's slices in an image transfer need not be whole rows apart.
        for (const Block& slice : cut_block(block, extent.width_bytes * extent.rows)) {
            for_each_rectangle(slice, sizes, visit);
        }
    } else if (has_room_for_last_gap(extent, near, sizes[0]) &&
               has_room_for_last_gap(extent, far, sizes[1])) {
        visit(block);
    } else {
        const auto [rest, last] = without_last(block);
        for_each_rectangle(rest, sizes, visit);
        for_each_rectangle(last, sizes, visit);
    }
}

/// Cuts a box into parts whose host pitches every driver takes, and calls `visit(PixelBox)` for
/// each with the pitches to pass. Drivers disagree on which pitch parts a 1D array's layers, and
/// NVIDIA's (580) refuses some that OpenCL allows, so only the plainest are passed.
void for_each_host_box(const ImageShape& image, PixelBox box, auto&& visit) {
    Layout& host = box.other;
    const Extent extent = image.extent_of(box.size);
    if (hull(extent, host).size() == extent.size_bytes()) {
        return visit(PixelBox{box.origin, box.size, {host.offset}});
    }
    const bool is_1d_array = image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    if (extent.rows == 1) host.row_pitch = host.slice_pitch;
    if (!is_1d_array && host.slice_pitch % host.row_pitch == 0) {
        if (image.type == CL_MEM_OBJECT_IMAGE2D) host.slice_pitch = 0;
        return visit(box);
    }
    const std::size_t axis = is_1d_array ? 1 : 2;
    const std::uint64_t step = is_1d_array ? host.row_pitch : host.slice_pitch;
    host.slice_pitch = host.row_pitch * extent.rows;
    for (std::uint64_t left = std::exchange(box.size[axis], 1); left > 0; --left) {
        for_each_host_box(image, box, visit);
        ++box.origin[axis];
        host.offset += step;
    }
}

const char* name_of(const VendorApi& api, auto function) {
#define YOKE_NAME(name) \
    if (reinterpret_cast<void*>(api.name) == reinterpret_cast<void*>(function)) return #name;
    YOKE_VENDOR_FUNCTIONS(YOKE_NAME)
    return "";
}

/// Every list of sizes that is passed has three entries.
template <class Argument>
std::string text_of(Argument argument) {
    if constexpr (std::is_convertible_v<Argument, const std::size_t*>) {
        return argument ? fmt::format("({})", fmt::join(std::span(argument, 3), ", ")) : "null";
    } else if constexpr (std::is_pointer_v<Argument>) {
        return "*";
    } else {
        return std::to_string(argument);
    }
}

[[noreturn, gnu::cold, gnu::noinline]] void fail(cl_int code, const char* purpose, const char* name,
                                                 auto... arguments) {
    const std::vector<std::string> texts{text_of(arguments)...};
    log(LogLevel::info, "a driver refused {}({})", name, fmt::to_string(fmt::join(texts, ", ")));
    throw_vendor_error(code, purpose);
}

std::uint64_t size_of(const Allocation& allocation) {
    return VendorAllocation::of(allocation).size_bytes();
}

Block reversed(const Block& block) {
    return {block.extent, block.other, block.buffer};
}

}  // namespace

void VendorCalls::call(auto function, auto... arguments) {
    cl_event event = nullptr;
    const bool has_waits = !std::exchange(has_called_, true) && !waits_.empty();
    const cl_int code =
        function(queue_, arguments..., has_waits ? static_cast<cl_uint>(waits_.size()) : 0,
                 has_waits ? waits_.data() : nullptr, wants_events_ ? &event : nullptr);
    if (code != CL_SUCCESS) fail(code, purpose_, name_of(api_, function), arguments...);
    if (event) (first_event ? last_event : first_event).emplace(event, api_.clReleaseEvent);
}

void VendorCalls::start(const operation::Launch& launch) {
    const LaunchShape& shape = launch.shape;
    const bool has_offset = shape.global_offset != Triple{};
    if (launch.takes_images) copy_stand_ins(launch.arguments, true);
    static_cast<VendorKernel&>(launch.kernel).launch(launch.arguments, [&](cl_kernel kernel) {
        call(api_.clEnqueueNDRangeKernel, kernel, shape.dimensions,
             has_offset ? shape.global_offset.data() : nullptr, shape.global_size.data(),
             launch.member_picks_local_size ? nullptr : shape.local_size.data());
    });
    has_launched_ = true;
    if (launch.takes_images) copy_stand_ins(launch.arguments, false);
}

/// A written image is copied in as well, since the kernel need not write all of it.
void VendorCalls::copy_stand_ins(std::span<const BoundArgument> arguments, bool into_image) {
    for (const BoundArgument& argument : arguments) {
        const ImageShape* shape = argument.memory ? argument.memory->image() : nullptr;
        if (!shape || !(into_image || argument.is_written_image)) continue;
        const auto& image = static_cast<const VendorImage&>(*argument.memory);
        const auto [buffer, offset] = image.original();
        if (!buffer) continue;
        Block block{shape->extent(), shape->layout_at({}), shape->layout_at({})};
        block.other.offset = offset;
        if (!image.base()) {
            copy_with_image(image, *buffer, block, into_image);
        } else if (into_image) {
            // PoCL 3.1 crashes on a copy into the 1D buffer image itself.
            copy_linear(*buffer, *image.base(), reversed(block));
        } else {
            copy_linear(*image.base(), *buffer, block);
        }
    }
}

void VendorCalls::transfer(const auto& functions, const Allocation& memory, const Block& block,
                           auto* host, cl_bool blocking) {
    if (const ImageShape* image = memory.image()) {
        for (const PixelBox& box : pixel_boxes(*image, block)) {
            for_each_host_box(*image, box, [&](const PixelBox& part) {
                const auto& [origin, size, in_host] = part;
                call(std::get<2>(functions), handle_of(memory), blocking, origin.data(),
                     size.data(), in_host.row_pitch, in_host.slice_pitch, host + in_host.offset);
            });
        }
        return;
    }
    for_each_rectangle(block, {size_of(memory), UINT64_MAX}, [&](const Block& part) {
        const auto& [extent, in_buffer, in_host] = part;
        if (extent.row_count() == 1) {
            return call(std::get<0>(functions), handle_of(memory), blocking, in_buffer.offset,
                        extent.width_bytes, host + in_host.offset);
        }
        if (device_.quirks.has(Quirk::ignores_host_pitches) &&
            hull(extent, in_host).size() != extent.size_bytes()) {
            return for_each_row(part, [&](Range row, std::uint64_t host_offset) {
                call(std::get<0>(functions), handle_of(memory), blocking, row.begin, row.size(),
                     host + host_offset);
            });
        }
        const RectangleEnd near(extent, in_buffer);
        const RectangleEnd far(extent, {0, in_host.row_pitch, in_host.slice_pitch});
        const Triple size{extent.width_bytes, extent.rows, extent.slices};
        call(std::get<1>(functions), handle_of(memory), blocking, near.origin.data(),
             far.origin.data(), size.data(), near.row_pitch, near.slice_pitch, far.row_pitch,
             far.slice_pitch, host + in_host.offset);
    });
}

void VendorCalls::start(const operation::Write& write) {
    transfer(std::tie(api_.clEnqueueWriteBuffer, api_.clEnqueueWriteBufferRect,
                      api_.clEnqueueWriteImage),
             write.target, write.block, write.host, write.blocking);
}

void VendorCalls::start(const operation::Read& read) {
    transfer(
        std::tie(api_.clEnqueueReadBuffer, api_.clEnqueueReadBufferRect, api_.clEnqueueReadImage),
        read.source, read.block, read.host, read.blocking);
}

void VendorCalls::copy_linear(const Allocation& source, const Allocation& target,
                              const Block& block) {
    for_each_rectangle(block, {size_of(source), size_of(target)}, [&](const Block& part) {
        const auto& [extent, in_source, in_target] = part;
        if (extent.row_count() == 1) {
            return call(api_.clEnqueueCopyBuffer, handle_of(source), handle_of(target),
                        in_source.offset, in_target.offset, extent.width_bytes);
        }
        const RectangleEnd from(extent, in_source);
        const RectangleEnd to(extent, in_target);
        const Triple size{extent.width_bytes, extent.rows, extent.slices};
        call(api_.clEnqueueCopyBufferRect, handle_of(source), handle_of(target), from.origin.data(),
             to.origin.data(), size.data(), from.row_pitch, from.slice_pitch, to.row_pitch,
             to.slice_pitch);
    });
}

void VendorCalls::copy_packed(const Allocation& image, const PixelBox& box, cl_mem buffer,
                              std::uint64_t offset, bool into_image) {
    if (image.image()->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && box.origin[1] + box.size[1] > 1) {
        copy_layers(image, box, buffer, offset, into_image);
    } else if (into_image) {
        call(api_.clEnqueueCopyBufferToImage, buffer, handle_of(image), offset, box.origin.data(),
             box.size.data());
    } else {
        call(api_.clEnqueueCopyImageToBuffer, handle_of(image), buffer, box.origin.data(),
             box.size.data(), offset);
    }
}

/// NVIDIA's driver (580) copies only a 1D array's first layer to or from a buffer.
void VendorCalls::copy_layers(const Allocation& image, const PixelBox& box, cl_mem buffer,
                              std::uint64_t offset, bool into_image) {
    const PixelBox row{.size = {box.size[0], 1, 1}};
    ImageShape shape = *image.image();
    shape.layout.size = row.size;
    const auto spare = VendorImages(device_, context_).allocate(shape);
    const auto copy = [&](const Allocation& source, const Triple& from, const Allocation& target,
                          const Triple& to) {
        call(api_.clEnqueueCopyImage, handle_of(source), handle_of(target), from.data(), to.data(),
             row.size.data());
    };
    for (Triple layer = box.origin; layer[1] < box.origin[1] + box.size[1]; ++layer[1]) {
        if (!into_image) copy(image, layer, *spare, row.origin);
        copy_packed(*spare, row, buffer, offset, into_image);
        if (into_image) copy(*spare, row.origin, image, layer);
        offset += shape.extent().width_bytes;
    }
}

void VendorCalls::copy_with_image(const Allocation& image, const Allocation& buffer,
                                  const Block& block, bool into_image) {
    for (const PixelBox& box : pixel_boxes(*image.image(), block)) {
        // Drivers copy only to and from pixels without gaps, so others pass through a spare buffer.
        const Extent extent = image.image()->extent_of(box.size);
        const Block packing{extent, box.other, packed(extent)};
        const auto spare = simplified(packing).extent.row_count() > 1
                               ? create_vendor_buffer(device_, context_, extent.size_bytes())
                               : nullptr;
        cl_mem linear = handle_of(spare ? *spare : buffer);
        const std::uint64_t offset = spare ? 0 : box.other.offset;
        if (into_image) {
            if (spare) copy_linear(buffer, *spare, packing);
            copy_packed(image, box, linear, offset, true);
        } else {
            copy_packed(image, box, linear, offset, false);
            if (spare) copy_linear(*spare, buffer, reversed(packing));
        }
    }
}

void VendorCalls::start(const operation::Copy& copy) {
    const auto& [source, target, block] = copy;
    if (!source.image() && !target.image()) return copy_linear(source, target, block);
    if (!target.image()) return copy_with_image(source, target, block, false);
    if (!source.image()) return copy_with_image(target, source, reversed(block), true);
    for (const auto& [origin, size, in_target] : pixel_boxes(*source.image(), block)) {
        call(api_.clEnqueueCopyImage, handle_of(source), handle_of(target), origin.data(),
             target.image()->pixel_at(in_target.offset).data(), size.data());
    }
}

void VendorCalls::fill_boxes(const Allocation& image, const Block& block, const Colour& colour) {
    for (const PixelBox& box : pixel_boxes(*image.image(), block)) {
        call(api_.clEnqueueFillImage, handle_of(image), colour.data(), box.origin.data(),
             box.size.data());
    }
}

/// OpenCL 1.1 has no fill. The pattern starts in a spare buffer, since a write would have to block
/// or to outlive this call, and what is filled is then doubled.
void VendorCalls::fill_by_copies(const operation::Fill& fill) {
    constexpr std::uint64_t seed_bytes = 64 << 10;  // A multiple of every pattern's size.
    const auto& [target, range, pattern] = fill;
    std::vector<std::byte> seed(std::min(range.size(), seed_bytes));
    for (std::size_t at = 0; at < seed.size(); ++at) seed[at] = pattern[at % pattern.size()];
    cl_int code = CL_SUCCESS;
    const VendorHandle<cl_mem> spare(
        api_.clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, seed.size(), seed.data(), &code),
        api_.clReleaseMemObject);
    check_vendor(code, "allocate memory");
    cl_mem memory = handle_of(target);
    call(api_.clEnqueueCopyBuffer, spare.get(), memory, 0, range.begin, seed.size());
    for (std::uint64_t done = seed.size(); done < range.size(); done *= 2) {
        call(api_.clEnqueueCopyBuffer, memory, memory, range.begin, range.begin + done,
             std::min(done, range.size() - done));
    }
}

void VendorCalls::start(const operation::Fill& fill) {
    const auto& [target, range, pattern] = fill;
    if (target.image()) return fill_boxes(target, Block::linear(range, range.begin), {});
    if (!api_.clEnqueueFillBuffer ||
        (range.end > INT32_MAX && device_.quirks.has(Quirk::fills_only_near)))
        return fill_by_copies(fill);
    call(api_.clEnqueueFillBuffer, handle_of(target), pattern.data(), pattern.size(), range.begin,
         range.size());
}

void VendorCalls::start(const operation::FillPixels& fill) {
    const auto& [extent, layout, format, colour] = fill.pixels;
    const Block block{extent, layout, layout};
    if (fill.target.image()) return fill_boxes(fill.target, block, unambiguous(format, colour));
    const auto pixel = encode_pixel(format, colour);
    for_each_row(simplified(block), [&](Range row, std::uint64_t) {
        start(operation::Fill{fill.target, row, pixel});
    });
}

void VendorCalls::start(const operation::Marker&) {
    if (api_.clEnqueueMarkerWithWaitList) return call(api_.clEnqueueMarkerWithWaitList);
    // OpenCL 1.1's marker waits for no events, but any command does.
    const auto spare = create_vendor_buffer(device_, context_, 2);
    call(api_.clEnqueueCopyBuffer, handle_of(*spare), handle_of(*spare), 0, 1, 1);
}

void VendorCalls::enqueue(const Operation& operation) {
    purpose_ = operation_names[operation.index()];
    std::visit([this](const auto& kind) { start(kind); }, operation);
    // It touched only the gaps in an image.
    if (!has_called_) start(operation::Marker{});
}

}  // namespace yoke::runtime
