#include "blas/operations/convolution.hpp"
#include "blas/operations/matrix_maps.hpp"
#include "blas/routines/routine.hpp"

namespace yoke::blas::untyped {
namespace {

using Wide = Routine::Wide;

ConvolutionSizes checked_sizes(const Convolution& shape) {
    constexpr Index most = Index{1} << 30;
    Routine::require_count("shape", shape.channels, 1, most);
    for (const Convolution::Axis& axis : {shape.height, shape.width}) {
        for (const Index size : {axis.image, axis.kernel, axis.stride, axis.dilation})
            Routine::require_count("shape", size, 1, most);
        Routine::require_count("shape", axis.padding, 0, most);
    }
    Routine::require_count("shape",
                           Wide{shape.channels} * shape.height.kernel * shape.width.kernel);
    Routine::require_count("shape", Wide{shape.channels} * shape.height.image * shape.width.image);
    Routine::require_count("shape", Wide{shape.height.output()} * shape.width.output());
    return ConvolutionSizes(shape);
}

void check_image_and_columns(const Routine& routine, const Convolution& shape, ElementView image,
                             ElementView columns) {
    const ConvolutionSizes sizes = checked_sizes(shape);
    routine.elements("image", image, Wide{sizes.pixels} * shape.channels);
    routine.elements("columns", columns, Wide{sizes.lines} * sizes.positions);
}

}  // namespace

void omatcopy(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b) {
    Routine::run("omatcopy", on, [&](Routine& routine) {
        const MatrixOperand source = routine.matrix("a", a);
        const MatrixOperand target = routine.plain_matrix("b", b, Routine::written);
        Routine::require_size("b", "rows", b.rows, a.rows);
        Routine::require_size("b", "columns", b.columns, a.columns);
        copy_matrix(routine.chain, routine.scalar(alpha), source, target);
    });
}

void im2col(const On& on, const Convolution& shape, ElementView image, ElementView columns) {
    Routine::run("im2col", on, [&](Routine& routine) {
        check_image_and_columns(routine, shape, image, columns);
        image_to_patches(routine.chain, shape, image, columns);
    });
}

void col2im(const On& on, const Convolution& shape, ElementView columns, ElementView image) {
    Routine::run("col2im", on, [&](Routine& routine) {
        check_image_and_columns(routine, shape, image, columns);
        add_patches_to_image(routine.chain, shape, columns, image);
    });
}

void convgemm(const On& on, const Convolution& shape, Index kernel_count, Index batch,
              ElementView images, ElementView kernels, ElementView result) {
    Routine::run("convgemm", on, [&](Routine& routine) {
        const ConvolutionSizes sizes = checked_sizes(shape);
        Routine::require_count("kernel_count", kernel_count);
        Routine::require_count("batch", batch, 0, Routine::max_batch);
        routine.elements("images", images, Wide{sizes.pixels} * shape.channels * batch);
        routine.elements("kernels", kernels, Wide{sizes.lines} * kernel_count);
        routine.elements("result", result, Wide{sizes.positions} * kernel_count * batch);
        convolve(routine.chain, shape, kernel_count, batch, images, kernels, result);
    });
}

}  // namespace yoke::blas::untyped
