#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {
namespace {

Convolution checked_shape(YOKE_CONVOLUTION) {
    const bool flips = kernel_mode == CLBlastKernelModeConvolution;
    require(flips || kernel_mode == CLBlastKernelModeCrossCorrelation, CLBlastInvalidValue,
            "kernel_mode", "it is not a value of its enumeration");
    return {checked_size(channels, "channels"),
            {checked_size(height, "height"), checked_size(kernel_h, "kernel_h"), as_index(pad_h),
             checked_size(stride_h, "stride_h"), checked_size(dilation_h, "dilation_h")},
            {checked_size(width, "width"), checked_size(kernel_w, "kernel_w"), as_index(pad_w),
             checked_size(stride_w, "stride_w"), checked_size(dilation_w, "dilation_w")},
            flips};
}

}  // namespace

#define CONVOLVE(name, T, parameters, routine, ...)                                            \
    ROUTINE(name, parameters(T)) {                                                             \
        return guarded(CALLER(T), [&](const On& on) {                                          \
            const Convolution shape =                                                          \
                checked_shape(kernel_mode, channels, height, width, kernel_h, kernel_w, pad_h, \
                              pad_w, stride_h, stride_w, dilation_h, dilation_w);              \
            routine(on, shape, __VA_ARGS__);                                                   \
        });                                                                                    \
    }

#define IM2COL(name, T, routine) CONVOLVE(name, T, YOKE_IM2COL, routine, ELEMENT(im), ELEMENT(col))
#define COL2IM(name, T, routine) CONVOLVE(name, T, YOKE_COL2IM, routine, ELEMENT(col), ELEMENT(im))
#define CONVGEMM(name, T, routine)                                                      \
    CONVOLVE(name, T, YOKE_CONVGEMM, routine, checked_size(num_kernels, "num_kernels"), \
             checked_batch_count(batch_count), ELEMENT(im), ELEMENT(kernel), ELEMENT(result))

YOKE_SDCZH(IM2COL, im2col, untyped::im2col)
YOKE_SDCZH(COL2IM, col2im, untyped::col2im)
YOKE_SDH(CONVGEMM, convgemm, untyped::convgemm)

}  // namespace yoke::blas::clblast
