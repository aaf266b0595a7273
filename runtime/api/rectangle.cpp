#include "runtime/api/rectangle.hpp"

#include "runtime/support/error.hpp"

namespace yoke::runtime::api {
namespace {

using namespace scheduler;

/// `sum + a * b`, refusing what does not fit in an address.
std::uint64_t add_product(std::uint64_t sum, std::uint64_t a, std::uint64_t b,
                          cl_int code = CL_INVALID_VALUE) {
    std::uint64_t product = 0;
    require(!__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(sum, product, &sum),
            code, "the rectangle is larger than any memory");
    return sum;
}

}  // namespace

Extent checked_extent(const std::size_t* region) {
    require(region && region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE,
            "the region is missing or empty");
    return {region[0], region[1], region[2]};
}

Layout checked_layout(const Extent& extent, const std::size_t* origin, std::size_t row_pitch,
                      std::size_t slice_pitch) {
    require(origin, CL_INVALID_VALUE, "an origin is missing");
    if (row_pitch == 0) row_pitch = extent.width_bytes;
    require(row_pitch >= extent.width_bytes, CL_INVALID_VALUE, "a row pitch is below the width");
    const std::uint64_t least_slice_pitch = add_product(0, extent.rows, row_pitch);
    if (slice_pitch == 0) slice_pitch = least_slice_pitch;
    require(slice_pitch >= least_slice_pitch && slice_pitch % row_pitch == 0, CL_INVALID_VALUE,
            "a slice pitch is too small, or not a multiple of the row pitch");

    const std::uint64_t offset =
        add_product(add_product(origin[0], origin[1], row_pitch), origin[2], slice_pitch);
    add_product(offset, extent.slices, slice_pitch);  // The far end must fit as well.
    return {offset, row_pitch, slice_pitch};
}

Layout checked_image_layout(cl_mem_object_type type, const Extent& extent, std::size_t row_pitch,
                            std::size_t slice_pitch, cl_int code) {
    if (row_pitch == 0) row_pitch = extent.width_bytes;
    require(row_pitch >= extent.width_bytes, code, "the row pitch is below the width");
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0) {
        require(slice_pitch >= row_pitch, code, "the slice pitch is below the row pitch");
        row_pitch = slice_pitch;
    }
    const std::uint64_t least_slice_pitch = add_product(0, extent.rows, row_pitch, code);
    const bool has_slices = type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
    if (!has_slices || slice_pitch == 0) slice_pitch = least_slice_pitch;
    require(slice_pitch >= least_slice_pitch, code, "the slice pitch is below a slice's rows");
    add_product(0, extent.slices, slice_pitch, code);
    return {0, row_pitch, slice_pitch};
}

Layout checked_place(const Image& image, const std::size_t* origin, const std::size_t* region) {
    require(origin, CL_INVALID_VALUE, "an origin is missing");
    const Triple& size = image.shape().layout.size;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(origin[axis] < size[axis] && region[axis] <= size[axis] - origin[axis],
                CL_INVALID_VALUE, "the region lies outside the image");
    }
    return image.layout_at({origin[0], origin[1], origin[2]});
}

Extent checked_extent(const Image& image, const std::size_t* region) {
    Extent extent = checked_extent(region);
    extent.width_bytes = add_product(0, extent.width_bytes, image.shape().layout.pixel_bytes);
    return extent;
}

Layout place_in(const Buffer& buffer, const Extent& extent, Layout layout) {
    require(hull(extent, layout).end <= buffer.size_bytes(), CL_INVALID_VALUE,
            "the rectangle lies outside the buffer");
    layout.offset += buffer.range().begin;
    return layout;
}

bool ends_overlap(const Block& block) {
    const Extent& extent = block.extent;
    if (!overlaps(Region(hull(extent, block.buffer)), Region(hull(extent, block.other))))
        return false;
    // Each end's rows rise, so one pass over both finds any that meet.
    const auto start = [&](const Layout& layout, std::uint64_t row) {
        return layout.row_start(row % extent.rows, row / extent.rows);
    };
    for (std::uint64_t a = 0, b = 0; a < extent.row_count() && b < extent.row_count();) {
        const std::uint64_t from = start(block.buffer, a);
        const std::uint64_t to = start(block.other, b);
        if (std::max(from, to) - std::min(from, to) < extent.width_bytes) return true;
        ++(from < to ? a : b);
    }
    return false;
}

}  // namespace yoke::runtime::api
