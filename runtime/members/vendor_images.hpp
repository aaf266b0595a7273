#pragma once

#include "runtime/members/vendor_objects.hpp"

namespace yoke::runtime {

/// One vendor context's images and samplers. Any thread may use it, and failures throw ApiError.
class VendorImages {
public:
    VendorImages(const VendorDevice& device, cl_context context)
        : device_(device), context_(context) {}

    bool has_format(cl_mem_object_type type, PixelFormat format, compiler::ImageAccess access);

    /// As the Member functions allocate_image() and view_as_image().
    std::unique_ptr<Allocation> allocate(const ImageShape& shape);
    std::unique_ptr<Allocation> view(Allocation& whole, std::uint64_t offset_bytes,
                                     const ImageShape& shape);

    /// Made on first use, and kept for good: there are only twenty.
    cl_sampler sampler(compiler::SamplerBits bits);

private:
    using Formats = std::vector<PixelFormat>;

    Formats list_formats(cl_mem_object_type type, compiler::ImageAccess access) const;
    cl_mem create(const ImageShape& shape, const Allocation* pixels);
    /// Null if the driver cannot make that image over a buffer.
    std::unique_ptr<Allocation> alias(Allocation& whole, std::uint64_t offset_bytes,
                                      const ImageShape& shape);

    const VendorDevice& device_;
    cl_context context_;
    std::array<std::array<Lazy<Formats>, 4>, image_types.size()> formats_;  ///< By type and access.
    std::array<Lazy<cl_sampler>, 64> samplers_;                             ///< By their bits.
};

}  // namespace yoke::runtime
