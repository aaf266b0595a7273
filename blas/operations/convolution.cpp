#include "blas/operations/convolution.hpp"

#include <algorithm>

#include "blas/operations/product.hpp"
#include "blas/operations/vector_maps.hpp"

namespace yoke::blas {
namespace {

constexpr Index max_patch_bytes = Index{128} << 20;

/// The kernels' `Patches`.
struct PatchPlaces {
    std::array<cl_long, 6> down, across;
    cl_long channels, flips, first_position, positions, tile_size, image_offset, patches_offset;
};

std::array<cl_long, 6> places_of(const Convolution::Axis& axis) {
    return {axis.image, axis.kernel, axis.padding, axis.stride, axis.dilation, axis.output()};
}

/// Some positions of the output, in some images.
struct PatchRange {
    Index first_position;
    Index positions;
    Index images = 1;
};

void move_patches(Chain& chain, const Convolution& shape, ElementView image, ElementView patches,
                  PatchRange range, bool is_to_image) {
    const Precision precision = chain.precision();
    const ConvolutionSizes sizes(shape);
    const Index count = is_to_image ? sizes.pixels : range.positions;
    const Index tile_size = std::min(count, vector_tile_size);
    Call call{is_to_image ? "blas_col2im" : "blas_im2col",
              {divided_up(count, tile_size), shape.channels, range.images},
              count * sizes.lines * range.images};

    auto planes = MatrixOperand::dense(image.buffer, sizes.pixels, shape.channels, image.offset,
                                       sizes.pixels);
    planes.places.batch_step = sizes.pixels * shape.channels;
    auto lines = MatrixOperand::dense(patches.buffer, range.positions, sizes.lines, patches.offset,
                                      range.positions);
    lines.places.batch_step = range.positions * sizes.lines;
    const Division by_tile{0, tile_size};
    const std::vector<Argument> arguments{
        Argument::tiles(),
        Argument::value(PatchPlaces{places_of(shape.height), places_of(shape.width), shape.channels,
                                    shape.flips_kernel, range.first_position, range.positions,
                                    tile_size, image.offset, patches.offset}),
        use(call, "image", precision, is_to_image ? CL_ACCESS_UPDATE_YOKE : CL_ACCESS_READ_YOKE,
            planes, is_to_image ? by_tile : Division{}, {1, 1}, {2}),
        use(call, "columns", precision,
            is_to_image ? CL_ACCESS_READ_YOKE : CL_ACCESS_OVERWRITE_YOKE, lines,
            is_to_image ? Division{} : by_tile, {1, sizes.taps}, {2})};
    for (const Member& member : chain.members()) {
        const Index group = member.group_size(128);
        Program program(member, precision, {File::convolution});
        program.define("GROUP", group);
        call.variants.push_back(
            {member.mask,
             {{program,
               is_to_image ? "col2im" : "im2col",
               {group, 1, 1},
               {groups_along(0, tile_size, group), groups_along(1), groups_along(2)},
               arguments}},
             {},
             {1 << 19, 1 << 15, 1 << 15}});
    }
    chain.enqueue(call);
}

}  // namespace

void image_to_patches(Chain& chain, const Convolution& shape, ElementView image,
                      ElementView patches) {
    move_patches(chain, shape, image, patches, {0, ConvolutionSizes(shape).positions}, false);
}

void add_patches_to_image(Chain& chain, const Convolution& shape, ElementView patches,
                          ElementView image) {
    move_patches(chain, shape, image, patches, {0, ConvolutionSizes(shape).positions}, true);
}

void convolve(Chain& chain, const Convolution& shape, Index kernel_count, Index batch,
              ElementView images, ElementView kernels, ElementView result) {
    if (kernel_count == 0 || batch == 0) return;
    const auto [pixels, taps, lines, positions] = ConvolutionSizes(shape);
    const Index patch_bytes = lines * element_bytes(chain.precision());
    const Index room = std::max<Index>(max_patch_bytes / patch_bytes, 1);
    const Index positions_at_once = std::min(room, positions);
    const Index images_at_once = std::clamp<Index>(room / positions, 1, batch);
    const ElementView patches{chain.temporary(images_at_once * positions_at_once * patch_bytes)};

    for (Index image = 0; image < batch; image += images_at_once) {
        for (Index first = 0; first < positions; first += positions_at_once) {
            const PatchRange range{first, std::min(positions_at_once, positions - first),
                                   std::min(images_at_once, batch - image)};
            move_patches(chain, shape,
                         {images.buffer, images.offset + image * shape.channels * pixels}, patches,
                         range, false);
            Product product{
                1,
                MatrixOperand::dense(patches.buffer, range.positions, lines, 0, range.positions),
                MatrixOperand::dense(kernels.buffer, lines, kernel_count, kernels.offset, lines),
                0,
                MatrixOperand::dense(result.buffer, range.positions, kernel_count,
                                     result.offset + image * kernel_count * positions + first,
                                     positions),
                range.images};
            product.a.places.batch_step = range.positions * lines;
            product.c.places.batch_step = kernel_count * positions;
            multiply(chain, std::move(product));
        }
    }
}

}  // namespace yoke::blas
