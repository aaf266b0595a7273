#include "runtime/api/info.hpp"
#include "runtime/api/memory_object.hpp"
#include "runtime/api/rectangle.hpp"
#include "runtime/members/pixel_format.hpp"

namespace yoke::runtime::api {
namespace {

using compiler::ImageAccess;
using scheduler::Triple;

bool is_image_type(cl_mem_object_type type) {
    return std::ranges::count(image_types, type) > 0;
}

ImageAccess access_of(cl_mem_flags flags) {
    if (flags & CL_MEM_KERNEL_READ_AND_WRITE) return ImageAccess::read_write;
    return flags & CL_MEM_READ_ONLY ? ImageAccess::read_only : ImageAccess::write_only;
}

Triple size_of(const cl_image_desc& given) {
    switch (given.image_type) {
        case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {given.image_width, given.image_array_size, 1};
        case CL_MEM_OBJECT_IMAGE2D: return {given.image_width, given.image_height, 1};
        case CL_MEM_OBJECT_IMAGE2D_ARRAY:
            return {given.image_width, given.image_height, given.image_array_size};
        case CL_MEM_OBJECT_IMAGE3D:
            return {given.image_width, given.image_height, given.image_depth};
        default: return {given.image_width, 1, 1};
    }
}

/// A request for an image, checked as far as it does not depend on where the pixels are.
struct ImageRequest {
    ImageShape shape;
    std::uint64_t row_pitch_bytes = 0;
};

/// The deprecated calls have no descriptor, and report its faults as `bad_descriptor`.
ImageRequest checked_request(const Machine& machine, const cl_image_format* format,
                             const cl_image_desc& given, cl_int bad_descriptor) {
    require(format && is_valid({format->image_channel_order, format->image_channel_data_type}),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null, or not one of OpenCL's");
    require(is_image_type(given.image_type) && given.num_mip_levels == 0 && given.num_samples == 0,
            bad_descriptor, "the image's type is unknown, or it has mip levels or samples");
    const Triple size = size_of(given);
    require(std::ranges::count(size, 0) == 0, bad_descriptor, "the image is empty");
    require(machine.image_limits.allows(given.image_type, size), CL_INVALID_IMAGE_SIZE,
            "the image is above the device's limits");

    const PixelFormat pixel_format{format->image_channel_order, format->image_channel_data_type};
    ImageShape shape{given.image_type, pixel_format, {size, pixel_bytes(pixel_format)}};
    const scheduler::Extent extent = shape.extent();
    const std::uint64_t row_pitch =
        given.image_row_pitch ? given.image_row_pitch : extent.width_bytes;
    const scheduler::Layout layout = checked_image_layout(shape.type, extent, row_pitch,
                                                          given.image_slice_pitch, bad_descriptor);
    require(row_pitch % shape.layout.pixel_bytes == 0 && layout.row_pitch % row_pitch == 0 &&
                layout.slice_pitch % layout.row_pitch == 0,
            bad_descriptor, "a pitch is not a whole number of pixels, or of rows");
    shape.layout.row_pitch_bytes = layout.row_pitch;
    shape.layout.slice_pitch_bytes = layout.slice_pitch;
    return {shape, row_pitch};
}

void check_some_member_runs(const Machine& machine, const ImageShape& shape, cl_mem_flags flags) {
    require(machine.team.first_to_run(shape, access_of(flags)), CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "no member has that image format at that size");
}

Ref<Image> make_over_buffer(Context& context, cl_mem handle, const ImageRequest& request,
                            cl_mem_flags flags, std::vector<cl_mem_properties> properties) {
    const ImageShape& shape = request.shape;
    const bool is_2d = shape.type == CL_MEM_OBJECT_IMAGE2D;
    Buffer& buffer = resolve<Buffer>(handle, CL_INVALID_IMAGE_DESCRIPTOR);
    require(&buffer.context() == &context && (is_2d || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER),
            CL_INVALID_IMAGE_DESCRIPTOR,
            "the buffer is of another context, or the type takes none");
    flags = inherit_flags(flags, buffer.flags());
    const std::uint64_t needed_bytes = is_2d ? shape.layout.slice_pitch_bytes : shape.span_bytes();
    require(needed_bytes <= buffer.size_bytes(), CL_INVALID_IMAGE_SIZE,
            "the image is larger than its buffer");

    const ImageLimits& limits = context.machine().image_limits;
    const std::uint64_t pixel = shape.layout.pixel_bytes;
    Storage& storage = buffer.storage();
    const std::uintptr_t address =
        storage.has_user_memory() ? reinterpret_cast<std::uintptr_t>(storage.host_copy()) : 0;
    require(!is_2d || (request.row_pitch_bytes % (limits.pitch_alignment * pixel) == 0 &&
                       address % (limits.base_alignment * pixel) == 0),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the pitch or the host pointer is not aligned");
    check_some_member_runs(context.machine(), shape, flags);
    return std::make_shared<Image>(
        buffer, shape, Image::Description{flags, request.row_pitch_bytes, std::move(properties)});
}

cl_mem create(cl_context context_handle, const cl_mem_properties* property_list, cl_mem_flags flags,
              const cl_image_format* format, const cl_image_desc* given, void* host_pointer,
              cl_int bad_descriptor) {
    Context& context = resolve<Context>(context_handle);
    const Machine& machine = context.machine();
    check_has_images(context);
    std::vector<cl_mem_properties> properties = checked_properties(property_list);
    check_flags(flags);
    require(given, CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor is null");
    const ImageRequest request = checked_request(machine, format, *given, bad_descriptor);
    if (given->buffer || given->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        Ref<Image> image =
            make_over_buffer(context, given->buffer, request, flags, std::move(properties));
        check_host_pointer(flags, host_pointer);
        return publish(image);
    }

    check_host_pointer(flags, host_pointer);
    require(host_pointer || (given->image_row_pitch == 0 && given->image_slice_pitch == 0),
            bad_descriptor, "there is a pitch, but no host pointer");
    require(request.shape.extent().size_bytes() <= machine.memory_limits.max_allocation_bytes,
            CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image is above CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    check_some_member_runs(machine, request.shape, flags);
    return publish(std::make_shared<Image>(
        context, request.shape, host_pointer,
        Image::Description{flags == 0 ? CL_MEM_READ_WRITE : flags, request.row_pitch_bytes,
                           std::move(properties)}));
}

cl_mem CL_API_CALL create_image_with_properties(cl_context context,
                                                const cl_mem_properties* properties,
                                                cl_mem_flags flags, const cl_image_format* format,
                                                const cl_image_desc* given, void* host_pointer,
                                                cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        return create(context, properties, flags, format, given, host_pointer,
                      CL_INVALID_IMAGE_DESCRIPTOR);
    });
}

cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                const cl_image_format* format, const cl_image_desc* given,
                                void* host_pointer, cl_int* code_out) noexcept {
    return create_image_with_properties(context, nullptr, flags, format, given, host_pointer,
                                        code_out);
}

cl_mem CL_API_CALL create_image_2d(cl_context context, cl_mem_flags flags,
                                   const cl_image_format* format, std::size_t width,
                                   std::size_t height, std::size_t row_pitch, void* host_pointer,
                                   cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        const cl_image_desc given{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch};
        return create(context, nullptr, flags, format, &given, host_pointer, CL_INVALID_IMAGE_SIZE);
    });
}

cl_mem CL_API_CALL create_image_3d(cl_context context, cl_mem_flags flags,
                                   const cl_image_format* format, std::size_t width,
                                   std::size_t height, std::size_t depth, std::size_t row_pitch,
                                   std::size_t slice_pitch, void* host_pointer,
                                   cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        // This call alone wants a depth above one.
        const cl_image_desc given{
            CL_MEM_OBJECT_IMAGE3D, width, height, depth > 1 ? depth : 0, 1, row_pitch, slice_pitch};
        return create(context, nullptr, flags, format, &given, host_pointer, CL_INVALID_IMAGE_SIZE);
    });
}

cl_int CL_API_CALL get_image_formats(cl_context context, cl_mem_flags flags,
                                     cl_mem_object_type type, cl_uint capacity,
                                     cl_image_format* formats_out, cl_uint* count_out) noexcept {
    return guarded([&] {
        const Machine& machine = resolve<Context>(context).machine();
        check_flags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
        require(is_image_type(type), CL_INVALID_VALUE, "there is no such type of image");
        require(capacity > 0 || !formats_out, CL_INVALID_VALUE, "there is no room for the formats");
        const ImageAccess access = access_of(flags);
        const ImageLimits& limits = machine.image_limits;
        const bool is_offered = access == ImageAccess::read_write
                                    ? limits.max_read_write_arguments > 0
                                    : limits.has_images();
        cl_uint count = 0;
        for (const PixelFormat format : known_formats()) {
            if (!is_offered || !machine.team.first_to_run({type, format}, access)) continue;
            if (formats_out && count < capacity) {
                formats_out[count] = {format.channel_order, format.channel_type};
            }
            ++count;
        }
        if (count_out) *count_out = count;
    });
}

cl_int CL_API_CALL get_image_info(cl_mem handle, cl_image_info name, std::size_t capacity,
                                  void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Image& image = resolve<Image>(handle);
        const ImageShape& shape = image.shape();
        const cl_image_desc sizes = shape.descriptor();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_IMAGE_FORMAT:
                return reply.value<cl_image_format>(
                    {shape.format.channel_order, shape.format.channel_type});
            case CL_IMAGE_ELEMENT_SIZE: return reply.value<std::size_t>(shape.layout.pixel_bytes);
            case CL_IMAGE_ROW_PITCH: return reply.value<std::size_t>(image.row_pitch_bytes());
            case CL_IMAGE_SLICE_PITCH: return reply.value<std::size_t>(image.slice_pitch_bytes());
            case CL_IMAGE_WIDTH: return reply.value<std::size_t>(sizes.image_width);
            case CL_IMAGE_HEIGHT: return reply.value<std::size_t>(sizes.image_height);
            case CL_IMAGE_DEPTH: return reply.value<std::size_t>(sizes.image_depth);
            case CL_IMAGE_ARRAY_SIZE: return reply.value<std::size_t>(sizes.image_array_size);
            case CL_IMAGE_BUFFER:
                return reply.value<cl_mem>(image.parent() ? handle_of(*image.parent()) : nullptr);
            case CL_IMAGE_NUM_MIP_LEVELS:
            case CL_IMAGE_NUM_SAMPLES: return reply.value<cl_uint>(0);
            default: InfoReply::unknown();
        }
    });
}

}  // namespace

void install_image(cl_icd_dispatch& table) {
    table.clCreateImage = create_image;
    table.clCreateImageWithProperties = create_image_with_properties;
    table.clCreateImage2D = create_image_2d;
    table.clCreateImage3D = create_image_3d;
    table.clGetSupportedImageFormats = get_image_formats;
    table.clGetImageInfo = get_image_info;
}

}  // namespace yoke::runtime::api
