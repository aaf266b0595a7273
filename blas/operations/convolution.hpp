#pragma once

#include "blas/operations/operands.hpp"

namespace yoke::blas {

/// A convolution's sizes, in elements.
struct ConvolutionSizes {
    explicit ConvolutionSizes(const Convolution& shape)
        : pixels(shape.height.image * shape.width.image),
          taps(shape.height.kernel * shape.width.kernel),
          lines(shape.channels * taps),
          positions(shape.height.output() * shape.width.output()) {}

    Index pixels;     ///< Of one channel.
    Index taps;       ///< Of a kernel, for one channel.
    Index lines;      ///< Of the matrix of patches.
    Index positions;  ///< Of the output, for one kernel.
};

void image_to_patches(Chain& chain, const Convolution& shape, ElementView image,
                      ElementView patches);

void add_patches_to_image(Chain& chain, const Convolution& shape, ElementView patches,
                          ElementView image);

void convolve(Chain& chain, const Convolution& shape, Index kernel_count, Index batch,
              ElementView images, ElementView kernels, ElementView result);

}  // namespace yoke::blas
