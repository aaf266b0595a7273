#include "runtime/members/vendor_images.hpp"

#include "runtime/members/sampler_state.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {

using compiler::ImageAccess;

VendorImages::Formats VendorImages::list_formats(cl_mem_object_type type,
                                                 ImageAccess access) const {
    // An image that kernels write may be read by later ones, whatever the application's flags.
    const cl_mem_flags flags = access == ImageAccess::read_only    ? CL_MEM_READ_ONLY
                               : access == ImageAccess::write_only ? CL_MEM_READ_WRITE
                                                                   : CL_MEM_KERNEL_READ_AND_WRITE;
    const auto get_formats = device_.api.clGetSupportedImageFormats;
    cl_uint count = 0;
    if (get_formats(context_, flags, type, 0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    std::vector<cl_image_format> listed(count);
    check_vendor(get_formats(context_, flags, type, count, listed.data(), nullptr),
                 "list its image formats");
    Formats formats;
    for (const auto& [order, channel_type] : listed) formats.push_back({order, channel_type});
    std::ranges::sort(formats);
    return formats;
}

bool VendorImages::has_format(cl_mem_object_type type, PixelFormat format, ImageAccess access) {
    if (access != ImageAccess::read_only && !has_format(type, format, ImageAccess::read_only)) {
        return false;
    }
    const auto type_index = std::ranges::find(image_types, type) - image_types.begin();
    Lazy<Formats>& formats = formats_.at(type_index).at(static_cast<std::size_t>(access));
    return std::ranges::binary_search(formats.get([&] { return list_formats(type, access); }),
                                      format);
}

cl_mem VendorImages::create(const ImageShape& shape, const Allocation* pixels) {
    cl_image_desc descriptor = shape.descriptor();
    if (pixels) descriptor.buffer = VendorAllocation::of(*pixels).handle();
    if (pixels && shape.type == CL_MEM_OBJECT_IMAGE2D) {
        descriptor.image_row_pitch = shape.layout.row_pitch_bytes;
    }
    const cl_mem_flags flags = has_format(shape.type, shape.format, ImageAccess::write_only)
                                   ? CL_MEM_READ_WRITE
                                   : CL_MEM_READ_ONLY;
    const cl_image_format format{shape.format.channel_order, shape.format.channel_type};
    cl_int code = CL_SUCCESS;
    cl_mem image = device_.api.clCreateImage(context_, flags, &format, &descriptor, nullptr, &code);
    check_vendor(code, "allocate an image");
    return image;
}

std::unique_ptr<Allocation> VendorImages::allocate(const ImageShape& shape) {
    return std::make_unique<VendorImage>(device_, create(shape, nullptr), shape);
}

std::unique_ptr<Allocation> VendorImages::alias(Allocation& whole, std::uint64_t offset_bytes,
                                                const ImageShape& shape) {
    if ((offset_bytes > 0 && device_.quirks.has(Quirk::needs_short_views)) ||
        (shape.type == CL_MEM_OBJECT_IMAGE2D && device_.profile.images.pitch_alignment == 0)) {
        return nullptr;
    }
    const std::uint64_t end = std::min(offset_bytes + shape.layout.slice_pitch_bytes,
                                       VendorAllocation::of(whole).size_bytes());
    try {
        std::unique_ptr<Allocation> part =
            offset_bytes > 0 ? whole.view({offset_bytes, end}) : nullptr;
        cl_mem image = create(shape, part ? part.get() : &whole);
        return std::make_unique<VendorImage>(device_, image, shape, std::move(part));
    } catch (const ApiError& error) {
        // PoCL 3.1 makes none over a sub-buffer.
        log(LogLevel::info, "an image will be copied from its buffer: {}", error.what());
        return nullptr;
    }
}

std::unique_ptr<Allocation> VendorImages::view(Allocation& whole, std::uint64_t offset_bytes,
                                               const ImageShape& shape) {
    if (auto image = alias(whole, offset_bytes, shape)) return image;
    std::unique_ptr<Allocation> base;
    if (shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        base = create_vendor_buffer(device_, context_, shape.span_bytes());
    }
    cl_mem image = create(shape, base.get());
    return std::make_unique<VendorImage>(device_, image, shape, std::move(base),
                                         VendorImage::Original{&whole, offset_bytes});
}

cl_sampler VendorImages::sampler(compiler::SamplerBits bits) {
    return samplers_.at(bits).get([&] {
        const auto [is_normalised, addressing, filter] = SamplerState::from_bits(bits);
        cl_int code = CL_SUCCESS;
        cl_sampler made =
            device_.api.clCreateSampler(context_, is_normalised, addressing, filter, &code);
        check_vendor(code, "create a sampler");
        return made;
    });
}

}  // namespace yoke::runtime
