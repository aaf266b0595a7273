// Random commands on images of every type, against the same commands on plain arrays.

#include "tests/api/image_support.hpp"

namespace yoke::api_test {
namespace {

constexpr size_t pixel_bytes = 4;

enum class Backing { own, copied, lent, buffer, sub_buffer };

struct Case {
    const char* name;
    const char* kernel;
    cl_mem_object_type type;
    Triple size;
    std::array<Backing, 2> backings;
};

size_t volume(const Triple& size) {
    return size[0] * size[1] * size[2];
}

Triple in_bytes(Triple pixels) {
    pixels[0] *= pixel_bytes;
    return pixels;
}

Box box_at(const Triple& origin, const Triple& size, size_t row_gap = 0, size_t slice_gap = 0) {
    const size_t row_pitch = size[0] * pixel_bytes + row_gap;
    return {in_bytes(origin), row_pitch, row_pitch * size[1] + slice_gap};
}

/// An image, and the bytes that it and its gaps should hold.
struct Modelled {
    Box layout;
    Bytes expected;
    Bytes lent;
    Buffer whole;
    Buffer buffer;
    Buffer image;

    Box at(const Triple& origin) const {
        return {in_bytes(origin), layout.row_pitch, layout.slice_pitch};
    }
};

class ImageModel : public testing::TestWithParam<Case> {
protected:
    struct Region {
        Triple origin;
        Triple size;
    };

    size_t below(size_t limit) { return random() % limit; }
    Bytes noise(size_t count) { return random_bytes(count, static_cast<unsigned>(random())); }
    bool is_1d_array() const { return GetParam().type == CL_MEM_OBJECT_IMAGE1D_ARRAY; }
    bool has_slices() const { return size[2] > 1; }

    /// The two pitches as OpenCL takes them.
    std::pair<size_t, size_t> pitches_of(const Box& box) const {
        if (is_1d_array()) return {0, box.row_pitch};
        return {box.row_pitch, has_slices() ? box.slice_pitch : 0};
    }

    void make(Modelled& model, Backing backing) {
        // A 1D array's layers are whole rows apart.
        const size_t gap = size[1] == 1 ? 0 : is_1d_array() ? size[0] * pixel_bytes : 8;
        model.layout = box_at(corner, size, backing == Backing::own ? 0 : gap);
        if (has_slices() && backing != Backing::own) {
            model.layout.slice_pitch += model.layout.row_pitch;
        }
        model.expected = noise(model.layout.slice_pitch * size[2]);
        cl_image_desc descriptor = describe_image(GetParam().type, size);
        if (backing == Backing::own) {
            std::ranges::fill(model.expected, 0);
            model.image = make_image(rgba_bytes, descriptor);
            return;
        }
        std::tie(descriptor.image_row_pitch, descriptor.image_slice_pitch) =
            pitches_of(model.layout);
        if (backing == Backing::copied) {
            model.image =
                make_image(rgba_bytes, descriptor, CL_MEM_COPY_HOST_PTR, model.expected.data());
        } else if (backing == Backing::lent) {
            model.lent = model.expected;
            model.image =
                make_image(rgba_bytes, descriptor, CL_MEM_USE_HOST_PTR, model.lent.data());
        } else {
            make_buffer_for(model, backing == Backing::buffer ? 0 : base_alignment());
            descriptor.buffer = model.buffer;
            model.image = make_image(rgba_bytes, descriptor);
        }
    }

    static void make_buffer_for(Modelled& model, size_t offset) {
        Bytes bytes(offset);
        bytes.insert(bytes.end(), model.expected.begin(), model.expected.end());
        (offset == 0 ? model.buffer : model.whole) = buffer_of(bytes);
        if (offset > 0) model.buffer = make_sub_buffer(model.whole, offset, model.expected.size());
    }

    /// Whole and single rows and slices are common, since those take paths of their own.
    Region random_region() {
        Region region{};
        for (size_t axis = 0; axis < 3; ++axis) {
            const size_t choices[] = {size[axis], 1, 1 + below(size[axis]), 1 + below(size[axis])};
            region.size[axis] = choices[below(4)];
        }
        region.origin = random_origin(region.size);
        return region;
    }

    Triple random_origin(const Triple& extent) {
        return {below(size[0] - extent[0] + 1), below(size[1] - extent[1] + 1),
                below(size[2] - extent[2] + 1)};
    }

    Box random_host_box(const Triple& extent) {
        return box_at(corner, extent, below(2) * 12, has_slices() ? below(2) * 4 : 0);
    }

    void write(Modelled& target) {
        const auto [origin, extent] = random_region();
        const Box host = random_host_box(extent);
        const Bytes bytes = noise(host.slice_pitch * extent[2]);
        const auto [row_pitch, slice_pitch] = pitches_of(host);
        check(clEnqueueWriteImage(queue, target.image, CL_TRUE, origin.data(), extent.data(),
                                  row_pitch, slice_pitch, bytes.data(), 0, nullptr, nullptr));
        copy_box(bytes.data(), host, target.expected.data(), target.at(origin), in_bytes(extent));
    }

    void read(const Modelled& source, const Region& region) {
        const auto& [origin, extent] = region;
        const Box host = random_host_box(extent);
        Bytes bytes = noise(host.slice_pitch * extent[2]);
        Bytes expected = bytes;
        const auto [row_pitch, slice_pitch] = pitches_of(host);
        check(clEnqueueReadImage(queue, source.image, CL_TRUE, origin.data(), extent.data(),
                                 row_pitch, slice_pitch, bytes.data(), 0, nullptr, nullptr));
        copy_box(source.expected.data(), source.at(origin), expected.data(), host,
                 in_bytes(extent));
        EXPECT_TRUE(same_bytes(bytes, expected));
    }

    void copy(const Modelled& source, Modelled& target) {
        const auto [from, extent] = random_region();
        const Triple to = random_origin(extent);
        check(clEnqueueCopyImage(queue, source.image, target.image, from.data(), to.data(),
                                 extent.data(), 0, nullptr, nullptr));
        copy_box(source.expected.data(), source.at(from), target.expected.data(), target.at(to),
                 in_bytes(extent));
    }

    /// A launch in between spreads the buffer over the members, at places that cut through pixels.
    void copy_through_buffer(const Modelled& source, Modelled& target) {
        const auto [from, extent] = random_region();
        const Triple to = random_origin(extent);
        const size_t offset = below(2) * (1 + below(7));
        const size_t words = (volume(extent) / group_size + 2) * group_size;
        const Buffer buffer = make_buffer(words * sizeof(cl_uint));
        check(clEnqueueCopyImageToBuffer(queue, source.image, buffer, from.data(), extent.data(),
                                         offset, 0, nullptr, nullptr));
        set_arguments(add_to_words, buffer, cl_uint{0});
        if (below(2) == 0) launch(queue, add_to_words, words);
        check(clEnqueueCopyBufferToImage(queue, buffer, target.image, offset, to.data(),
                                         extent.data(), 0, nullptr, nullptr));
        copy_box(source.expected.data(), source.at(from), target.expected.data(), target.at(to),
                 in_bytes(extent));
    }

    void fill(Modelled& target) {
        const auto [origin, extent] = random_region();
        const Bytes pixel = noise(pixel_bytes);
        const Words colour(pixel.begin(), pixel.end());
        check(clEnqueueFillImage(queue, target.image, colour.data(), origin.data(), extent.data(),
                                 0, nullptr, nullptr));
        Bytes bytes(volume(extent) * pixel_bytes);
        for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = pixel[i % pixel_bytes];
        copy_box(bytes.data(), box_at(corner, extent), target.expected.data(), target.at(origin),
                 in_bytes(extent));
    }

    void map(Modelled& model, cl_map_flags flags, const Region& region) {
        const auto& [origin, extent] = region;
        Box mapped;
        cl_int code = CL_SUCCESS;
        auto* data = static_cast<cl_uchar*>(
            clEnqueueMapImage(queue, model.image, CL_TRUE, flags, origin.data(), extent.data(),
                              &mapped.row_pitch, &mapped.slice_pitch, 0, nullptr, nullptr, &code));
        check(code);
        if (is_1d_array()) mapped.row_pitch = mapped.slice_pitch;

        const Box tight = box_at(corner, extent);
        Bytes bytes = noise(volume(extent) * pixel_bytes);
        if (flags & CL_MAP_READ) {
            Bytes seen = bytes;
            Bytes expected = bytes;
            copy_box(data, mapped, seen.data(), tight, in_bytes(extent));
            copy_box(model.expected.data(), model.at(origin), expected.data(), tight,
                     in_bytes(extent));
            EXPECT_TRUE(same_bytes(seen, expected));
        }
        if (flags != CL_MAP_READ) {
            copy_box(bytes.data(), tight, data, mapped, in_bytes(extent));
            copy_box(bytes.data(), tight, model.expected.data(), model.at(origin),
                     in_bytes(extent));
        }
        check(clEnqueueUnmapMemObject(queue, model.image, data, 0, nullptr, nullptr));
    }

    void increment(const Modelled& source, Modelled& target) {
        set_arguments(increment_kernel, source.image, target.image);
        launch_over(queue, increment_kernel, size);
        Bytes bytes(volume(size) * pixel_bytes);
        copy_box(source.expected.data(), source.layout, bytes.data(), box_at(corner, size),
                 in_bytes(size));
        for (cl_uchar& channel : bytes) ++channel;
        copy_box(bytes.data(), box_at(corner, size), target.expected.data(), target.layout,
                 in_bytes(size));
    }

    void step(Modelled& one, Modelled& other) {
        constexpr cl_map_flags map_flags[] = {CL_MAP_READ, CL_MAP_READ | CL_MAP_WRITE,
                                              CL_MAP_WRITE_INVALIDATE_REGION};
        const size_t choice = below(9);
        SCOPED_TRACE("command " + std::to_string(choice));
        switch (choice) {
            case 0: return write(one);
            case 1: return read(one, random_region());
            case 2: return copy(one, other);
            case 3: return copy_through_buffer(one, other);
            case 4: return fill(one);
            case 5: return map(one, map_flags[below(3)], random_region());
            case 6:
                return check(clEnqueueMigrateMemObjects(queue, 1, one.image.list(), below(2), 0,
                                                        nullptr, nullptr));
            default: return increment(one, other);
        }
    }

    /// The application goes on using the gaps in memory that it has lent.
    void scribble_on_gaps(Modelled& model) {
        if (model.lent.empty()) return;
        check(clFinish(queue));
        for (size_t i = 0; i < model.lent.size(); ++i) {
            const size_t in_slice = i % model.layout.slice_pitch;
            if (in_slice % model.layout.row_pitch >= size[0] * pixel_bytes ||
                in_slice / model.layout.row_pitch >= size[1]) {
                model.expected[i] = ++model.lent[i];
            }
        }
    }

    void check_all_of(Modelled& model) {
        read(model, {corner, size});
        if (model.buffer) {
            EXPECT_TRUE(same_bytes(contents<cl_uchar>(queue, model.buffer), model.expected));
        }
        if (model.lent.empty()) return;
        scribble_on_gaps(model);
        map(model, CL_MAP_READ, {corner, size});
        EXPECT_TRUE(same_bytes(model.lent, model.expected));
    }

    const Triple size = GetParam().size;
    std::mt19937 random{7};
    Queue queue = make_queue();
    Kernel increment_kernel = image_kernel(GetParam().kernel);
    Kernel add_to_words = image_kernel("add_to_words");
};

TEST_P(ImageModel, RandomCommandsGiveWhatArraysDo) {
    for (int round = 0; round < 4 && !HasFailure(); ++round) {
        std::array<Modelled, 2> images;
        for (size_t i = 0; i < 2; ++i) make(images[i], GetParam().backings[i]);
        for (int count = 0; count < 60 && !HasFailure(); ++count) {
            SCOPED_TRACE("round " + std::to_string(round) + ", step " + std::to_string(count));
            const size_t first = below(2);
            step(images[first], images[1 - first]);
            if (below(8) == 0) check_all_of(images[below(2)]);
        }
        for (Modelled& image : images) check_all_of(image);
        check(clFinish(queue));
    }
}

using enum Backing;

const Case cases[] = {
    {"Line", "increment_1d", CL_MEM_OBJECT_IMAGE1D, {37, 1, 1}, {own, lent}},
    {"LineOverBuffer",
     "increment_1d_buffer",
     CL_MEM_OBJECT_IMAGE1D_BUFFER,
     {36, 1, 1},
     {buffer, sub_buffer}},
    {"Lines", "increment_1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY, {13, 9, 1}, {copied, lent}},
    {"Plane", "increment_2d", CL_MEM_OBJECT_IMAGE2D, {14, 11, 1}, {own, copied}},
    {"WidePlane", "increment_2d", CL_MEM_OBJECT_IMAGE2D, {46, 2, 1}, {own, lent}},
    {"PlaneOverBuffer", "increment_2d", CL_MEM_OBJECT_IMAGE2D, {14, 11, 1}, {lent, buffer}},
    {"PlaneOverSubBuffer", "increment_2d", CL_MEM_OBJECT_IMAGE2D, {14, 11, 1}, {sub_buffer, own}},
    {"Planes", "increment_2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY, {7, 12, 2}, {copied, lent}},
    {"Volume", "increment_3d", CL_MEM_OBJECT_IMAGE3D, {7, 5, 6}, {own, lent}},
    {"WideVolume", "increment_3d", CL_MEM_OBJECT_IMAGE3D, {24, 2, 2}, {own, copied}},
};

INSTANTIATE_TEST_SUITE_P(Types, ImageModel, testing::ValuesIn(cases),
                         [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace yoke::api_test
