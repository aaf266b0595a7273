// Between the host's arrays of elements and the device's buffers, which hold one number of each.

#include <fmt/core.h>

#include <cstring>

#include "algebra/run/session.hpp"

namespace yoke::algebra {
namespace {

/// Structures are taken apart and put together so many elements at a time.
constexpr Index slice_length = 1 << 21;

void copy_numbers(std::byte* to, std::size_t to_stride, const std::byte* from,
                  std::size_t from_stride, Index count, Index size_bytes) {
    const auto copy = [&]<std::size_t size>() {
        for (Index i = 0; i < count; ++i)
            std::memcpy(to + i * to_stride, from + i * from_stride, size);
    };
    if (size_bytes == 1) return copy.operator()<1>();
    return size_bytes == 4 ? copy.operator()<4>() : copy.operator()<8>();
}

}  // namespace

Array untyped::upload(Shape shape, const Layout& layout, const void* elements, Index count) {
    require_valid("Matrix", shape);
    if (count != shape.size()) {
        refuse("Matrix",
               fmt::format("a {} matrix cannot be made of {} elements", to_string(shape), count));
    }
    auto node = std::make_shared<Node>();
    node->shape = shape;
    for (const Layout::Field& field : layout.fields) node->types.push_back(field.type);
    if (count == 0) return node;

    const std::scoped_lock lock(Session::mutex());
    Session& session = Session::current();
    std::vector<std::byte> slice;
    for (const auto& [type, offset] : layout.fields) {
        const Index size = bytes_of(type);
        cl_mem memory = node->buffers.emplace_back(session.allocate(count * size))->memory.get();
        const bool is_plain = layout.size_bytes == static_cast<std::size_t>(size);
        for (Index first = 0, length = 0; first < count; first += length) {
            length = is_plain ? count : std::min(slice_length, count - first);
            const std::byte* from =
                static_cast<const std::byte*>(elements) + first * layout.size_bytes + offset;
            if (!is_plain) {
                slice.resize(length * size);
                copy_numbers(slice.data(), size, from, layout.size_bytes, length, size);
                from = slice.data();
            }
            require_success(clEnqueueWriteBuffer(session.queue(), memory, CL_TRUE, first * size,
                                                 length * size, from, 0, nullptr, nullptr),
                            "a matrix cannot be written to the device");
        }
        session.statistics.bytes_uploaded += count * size;
    }
    return node;
}

void untyped::download(const Array& array, const Layout& layout, void* elements) {
    // A stored node never changes, so other threads may go on while this one waits.
    const Index count = array->shape.size();
    std::vector<std::byte> slice;
    for (std::size_t field = 0; field < array->buffers.size(); ++field) {
        const Buffer& buffer = *array->buffers[field];
        const Index size = bytes_of(array->types[field]);
        const bool is_plain = layout.size_bytes == static_cast<std::size_t>(size);
        for (Index first = 0, length = 0; first < count; first += length) {
            length = is_plain ? count : std::min(slice_length, count - first);
            std::byte* to = static_cast<std::byte*>(elements) + first * layout.size_bytes +
                            layout.fields[field].offset;
            if (!is_plain) slice.resize(length * size);
            require_success(clEnqueueReadBuffer(buffer.session->queue(), buffer.memory.get(),
                                                CL_TRUE, first * size, length * size,
                                                is_plain ? to : slice.data(), 0, nullptr, nullptr),
                            "a matrix cannot be read from the device");
            if (!is_plain) copy_numbers(to, layout.size_bytes, slice.data(), size, length, size);
        }
        const std::scoped_lock lock(Session::mutex());
        buffer.session->statistics.bytes_downloaded += count * size;
    }
}

}  // namespace yoke::algebra
