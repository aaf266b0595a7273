#include "runtime/members/image_shape.hpp"

#include <algorithm>

namespace yoke::runtime {
namespace {

using namespace scheduler;

class BoxCollector {
public:
    explicit BoxCollector(const ImageShape& image)
        : image_(image), row_pitch_(image.layout.row_pitch_bytes) {}

    /// Adds one slice of a block.
    void add(const Block& block) {
        const auto& [extent, in_image, other] = block;
        if (in_image.row_pitch == row_pitch_ &&
            in_image.offset % row_pitch_ + extent.width_bytes <= row_pitch_) {
            return add_rows(in_image.offset, extent.width_bytes, extent.rows, other);
        }
        for_each_row(block, [this](Range run, std::uint64_t offset) { add_run(run, offset); });
    }

    PixelBoxes take() {
        join_last_slice();
        return std::move(boxes_);
    }

private:
    /// A run of bytes is the end of a row, some whole rows, and the start of a row.
    void add_run(Range run, std::uint64_t other_offset) {
        while (!run.empty()) {
            const std::uint64_t width = std::min(run.size(), row_pitch_ - run.begin % row_pitch_);
            const std::uint64_t rows = width == row_pitch_ ? run.size() / row_pitch_ : 1;
            add_rows(run.begin, width, rows, {other_offset, row_pitch_});
            run.begin += width * rows;
            other_offset += width * rows;
        }
    }

    /// Adds the same part of each of some rows that follow on, perhaps across slices.
    void add_rows(std::uint64_t offset, std::uint64_t width_bytes, std::uint64_t count,
                  Layout other) {
        const auto& [size, pixel_bytes, row_pitch, slice_pitch] = image_.layout;
        while (count > 0) {
            const auto [x, y, z] = image_.pixel_at(offset);
            const std::uint64_t rows = std::min(count, slice_pitch / row_pitch - y);
            if (x < size[0] && y < size[1]) {
                add_box({{x, y, z},
                         {std::min(width_bytes / pixel_bytes, size[0] - x),
                          std::min(rows, size[1] - y), 1},
                         {other.offset, other.row_pitch}});
            }
            count -= rows;
            offset += rows * row_pitch;
            other.offset += rows * other.row_pitch;
        }
    }

    void add_box(const PixelBox& box) {
        if (!boxes_.empty() && extend(boxes_.back(), box, 1)) return;
        join_last_slice();
        boxes_.push_back(box);
    }

    void join_last_slice() {
        if (boxes_.size() > 1 && extend(boxes_[boxes_.size() - 2], boxes_.back(), 2)) {
            boxes_.pop_back();
        }
    }

    /// Makes `next` part of `box` if it is the row (axis 1) or slice (axis 2) that follows, at both
    /// ends. The second sets the other end's pitch, and later ones must keep to it.
    bool extend(PixelBox& box, const PixelBox& next, std::size_t axis) const {
        Triple origin = box.origin;
        Triple size = box.size;
        origin[axis] += size[axis];
        size[axis] = 1;
        if (next.origin != origin || next.size != size) return false;
        if (size[1] > 1 && next.other.row_pitch != box.other.row_pitch) return false;

        std::uint64_t& pitch = axis == 1 ? box.other.row_pitch : box.other.slice_pitch;
        const std::uint64_t distance = next.other.offset - box.other.offset;
        if (box.size[axis] == 1) {
            if (size[1] > 1 && distance < size[1] * box.other.row_pitch) return false;
            pitch = distance;
        }
        if (distance != box.size[axis] * pitch) return false;
        ++box.size[axis];
        return true;
    }

    const ImageShape& image_;
    std::uint64_t row_pitch_;
    PixelBoxes boxes_;
};

}  // namespace

cl_image_desc ImageShape::descriptor() const {
    const auto [x, y, z] = layout.size;
    switch (type) {
        case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {type, x, 0, 0, y};
        case CL_MEM_OBJECT_IMAGE2D: return {type, x, y};
        case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {type, x, y, 0, z};
        case CL_MEM_OBJECT_IMAGE3D: return {type, x, y, z};
        default: return {type, x};
    }
}

PixelBoxes pixel_boxes(const ImageShape& image, const Block& block) {
    BoxCollector collector(image);
    Block slice = block;
    slice.extent.slices = 1;
    for (std::uint64_t z = 0; z < block.extent.slices; ++z) {
        slice.buffer.offset = block.buffer.row_start(0, z);
        slice.other.offset = block.other.row_start(0, z);
        collector.add(slice);
    }
    PixelBoxes boxes = collector.take();
    // Drivers check a pitch even along an axis of length one.
    for (PixelBox& box : boxes) {
        if (box.size[1] == 1) box.other.row_pitch = image.extent_of(box.size).width_bytes;
        if (box.size[2] == 1) box.other.slice_pitch = box.other.row_pitch * box.size[1];
    }
    return boxes;
}

}  // namespace yoke::runtime
