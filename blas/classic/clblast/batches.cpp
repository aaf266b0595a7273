#include <vector>

#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {
namespace {

template <class T>
const T* checked_list(const T* list, const char* argument) {
    require(list != nullptr, CLBlastInvalidValue, argument, "it is null");
    return list;
}

template <class T>
std::vector<untyped::AxpyEntry> axpy_batch(const T* alphas, const size_t* x_offsets,
                                           const size_t* y_offsets, size_t count) {
    std::vector<untyped::AxpyEntry> batch(checked_batch_count(count));
    for (size_t i = 0; i < count; ++i) {
        batch[i] = {scalar(checked_list(alphas, "alphas")[i]),
                    as_index(checked_list(x_offsets, "x_offsets")[i]),
                    as_index(checked_list(y_offsets, "y_offsets")[i])};
    }
    return batch;
}

template <class T>
std::vector<untyped::GemmEntry> gemm_batch(const T* alphas, const T* betas, const size_t* a_offsets,
                                           const size_t* b_offsets, const size_t* c_offsets,
                                           size_t count) {
    std::vector<untyped::GemmEntry> batch(checked_batch_count(count));
    for (size_t i = 0; i < count; ++i) {
        batch[i] = {scalar(checked_list(alphas, "alphas")[i]),
                    scalar(checked_list(betas, "betas")[i]),
                    as_index(checked_list(a_offsets, "a_offsets")[i]),
                    as_index(checked_list(b_offsets, "b_offsets")[i]),
                    as_index(checked_list(c_offsets, "c_offsets")[i])};
    }
    return batch;
}

void listed_gemm(const On& on, const Call& call, std::span<const untyped::GemmEntry> batch) {
    const classic::Operands operands = operands_of(checked(call));
    untyped::gemm_batched(on, operands.a, operands.b, operands.c, batch);
}

void strided_gemm(const On& on, const Call& call, Strides strides, size_t count) {
    const classic::Operands operands = operands_of(checked(call));
    untyped::gemm_strided_batched(on, call.alpha, operands.a, operands.b, call.beta, operands.c,
                                  strides, checked_batch_count(count));
}

}  // namespace

#define FROM_START(x, step) (Array{x##_buffer, 0, as_index(x##_##step)})

#define AXPY_BATCHED(name, T, parameters)                                                 \
    ROUTINE(name, parameters(T)) {                                                        \
        return guarded(CALLER(T), [&](const On& on) {                                     \
            const Index size = checked_size(n, "n");                                      \
            untyped::axpy_batched(on, vector_of(FROM_START(x, inc), size),                \
                                  vector_of(FROM_START(y, inc), size),                    \
                                  axpy_batch(alphas, x_offsets, y_offsets, batch_count)); \
        });                                                                               \
    }

#define GEMM_BATCHED(name, T, parameters)                                                         \
    ROUTINE(name, parameters(T)) {                                                                \
        const Call call{PRODUCT, .a = FROM_START(a, ld), .b = FROM_START(b, ld),                  \
                        .c = FROM_START(c, ld)};                                                  \
        return guarded(CALLER(T), [&](const On& on) {                                             \
            listed_gemm(on, call,                                                                 \
                        gemm_batch(alphas, betas, a_offsets, b_offsets, c_offsets, batch_count)); \
        });                                                                                       \
    }

#define GEMM_STRIDED(name, T, parameters)                                                    \
    ROUTINE(name, parameters(T)) {                                                           \
        const Call call{PRODUCT,        .alpha = scalar(alpha), .beta = scalar(beta),        \
                        .a = MATRIX(a), .b = MATRIX(b),         .c = MATRIX(c)};             \
        const Strides strides{as_index(a_stride), as_index(b_stride), as_index(c_stride)};   \
        return guarded(CALLER(T),                                                            \
                       [&](const On& on) { strided_gemm(on, call, strides, batch_count); }); \
    }

YOKE_SDCZH(AXPY_BATCHED, axpyBatched, YOKE_AXPY_BATCHED)
YOKE_SDCZH(GEMM_BATCHED, gemmBatched, YOKE_GEMM_BATCHED)
YOKE_SDCZH(GEMM_STRIDED, gemmStridedBatched, YOKE_GEMM_STRIDED)

}  // namespace yoke::blas::clblast
