// Yoke's BLAS, on typed views of OpenCL buffers. It runs on any OpenCL platform, and on Yoke one
// call uses every member. <yoke/blas/untyped.hpp> says what each routine computes.
//
//     using namespace yoke::blas;
//     const Matrix<float> a(a_buffer, m, k), b(b_buffer, n, k), c(c_buffer, m, n);
//     gemm(queue, 1, a, b.transposed(), 0, c);

#pragma once

#include <concepts>
#include <yoke/blas/typed_views.hpp>
#include <yoke/blas/untyped.hpp>

namespace yoke::blas {

using untyped::AxpyEntry;
using untyped::Extreme;
using untyped::GemmEntry;

namespace detail {

template <class T>
untyped::On on(const Submission& submission) {
    return {submission, Traits<T>::precision};
}

}  // namespace detail

// ---- Level 1 ----

template <class T>
void swap(const Submission& at, const Vector<T>& x, const Vector<T>& y) {
    untyped::swap(detail::on<T>(at), x, y);
}

template <class T>
void scal(const Submission& at, ScalarOf<T> alpha, const Vector<T>& x) {
    untyped::scal(detail::on<T>(at), alpha, x);
}

template <class T>
void copy(const Submission& at, const Vector<T>& x, const Vector<T>& y) {
    untyped::copy(detail::on<T>(at), x, y);
}

template <class T>
void axpy(const Submission& at, ScalarOf<T> alpha, const Vector<T>& x, const Vector<T>& y) {
    untyped::axpy(detail::on<T>(at), alpha, x, y);
}

template <class T>
void axpy_batched(const Submission& at, const Vector<T>& x, const Vector<T>& y,
                  std::span<const AxpyEntry> batch) {
    untyped::axpy_batched(detail::on<T>(at), x, y, batch);
}

template <class T>
void had(const Submission& at, ScalarOf<T> alpha, const Vector<T>& x, const Vector<T>& y,
         ScalarOf<T> beta, const Vector<T>& z) {
    untyped::had(detail::on<T>(at), alpha, x, y, beta, z);
}

template <class T>
void rot(const Submission& at, const Vector<T>& x, const Vector<T>& y, double c, ScalarOf<T> s) {
    untyped::rot(detail::on<T>(at), x, y, c, s);
}

template <class T>
void rotm(const Submission& at, const Vector<T>& x, const Vector<T>& y, Element<T> param) {
    untyped::rotm(detail::on<T>(at), x, y, param);
}

template <class T>
void rotg(const Submission& at, Element<T> a, Element<T> b, Element<RealOf<T>> c, Element<T> s) {
    untyped::rotg(detail::on<T>(at), a, b, c, s);
}

template <class T>
void rotmg(const Submission& at, Element<T> d1, Element<T> d2, Element<T> x1, Element<T> y1,
           Element<T> param) {
    untyped::rotmg(detail::on<T>(at), d1, d2, x1, y1, param);
}

template <class T>
void dot(const Submission& at, const Vector<T>& x, const Vector<T>& y, Element<T> result) {
    untyped::dot(detail::on<T>(at), x, y, result);
}

template <class T>
void nrm2(const Submission& at, const Vector<T>& x, Element<RealOf<T>> result) {
    untyped::nrm2(detail::on<T>(at), x, result);
}

template <class T>
void asum(const Submission& at, const Vector<T>& x, Element<RealOf<T>> result) {
    untyped::asum(detail::on<T>(at), x, result);
}

template <class T>
void sum(const Submission& at, const Vector<T>& x, Element<RealOf<T>> result) {
    untyped::sum(detail::on<T>(at), x, result);
}

template <class T, std::unsigned_integral Unsigned>
void find(const Submission& at, Extreme extreme, const Vector<T>& x, Element<Unsigned> result) {
    untyped::find(detail::on<T>(at), extreme, x, result, sizeof(Unsigned));
}

// ---- Level 2 ----

template <class T>
void gemv(const Submission& at, ScalarOf<T> alpha, const Matrix<T>& a, const Vector<T>& x,
          ScalarOf<T> beta, const Vector<T>& y) {
    untyped::gemv(detail::on<T>(at), alpha, a, x, beta, y);
}

template <class T>
void trmv(const Submission& at, const Matrix<T>& a, const Vector<T>& x) {
    untyped::trmv(detail::on<T>(at), a, x);
}

template <class T>
void trsv(const Submission& at, const Matrix<T>& a, const Vector<T>& x) {
    untyped::trsv(detail::on<T>(at), a, x);
}

template <class T>
void ger(const Submission& at, ScalarOf<T> alpha, const Vector<T>& x, const Vector<T>& y,
         const Matrix<T>& a) {
    untyped::ger(detail::on<T>(at), alpha, x, y, a);
}

template <class T>
void syr(const Submission& at, ScalarOf<T> alpha, const Vector<T>& x, const Matrix<T>& a) {
    untyped::syr(detail::on<T>(at), alpha, x, a);
}

template <class T>
void syr2(const Submission& at, ScalarOf<T> alpha, const Vector<T>& x, const Vector<T>& y,
          const Matrix<T>& a) {
    untyped::syr2(detail::on<T>(at), alpha, x, y, a);
}

// ---- Level 3 ----

template <class T>
void gemm(const Submission& at, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b,
          ScalarOf<T> beta, const Matrix<T>& c) {
    untyped::gemm(detail::on<T>(at), alpha, a, b, beta, c);
}

template <class T>
void gemm_batched(const Submission& at, const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c,
                  std::span<const GemmEntry> batch) {
    untyped::gemm_batched(detail::on<T>(at), a, b, c, batch);
}

template <class T>
void gemm_strided_batched(const Submission& at, ScalarOf<T> alpha, const Matrix<T>& a,
                          const Matrix<T>& b, ScalarOf<T> beta, const Matrix<T>& c, Strides strides,
                          Index batch) {
    untyped::gemm_strided_batched(detail::on<T>(at), alpha, a, b, beta, c, strides, batch);
}

template <class T>
void syrk(const Submission& at, ScalarOf<T> alpha, const Matrix<T>& a, ScalarOf<T> beta,
          const Matrix<T>& c) {
    untyped::syrk(detail::on<T>(at), alpha, a, beta, c);
}

template <class T>
void syr2k(const Submission& at, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b,
           ScalarOf<T> beta, const Matrix<T>& c) {
    untyped::syr2k(detail::on<T>(at), alpha, a, b, beta, c);
}

template <class T>
void trmm(const Submission& at, Side side, ScalarOf<T> alpha, const Matrix<T>& a,
          const Matrix<T>& b) {
    untyped::trmm(detail::on<T>(at), side, alpha, a, b);
}

template <class T>
void trsm(const Submission& at, Side side, ScalarOf<T> alpha, const Matrix<T>& a,
          const Matrix<T>& b) {
    untyped::trsm(detail::on<T>(at), side, alpha, a, b);
}

// ---- Others ----

template <class T>
void omatcopy(const Submission& at, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b) {
    untyped::omatcopy(detail::on<T>(at), alpha, a, b);
}

template <class T>
void im2col(const Submission& at, const Convolution& shape, Element<T> image, Element<T> columns) {
    untyped::im2col(detail::on<T>(at), shape, image, columns);
}

template <class T>
void col2im(const Submission& at, const Convolution& shape, Element<T> columns, Element<T> image) {
    untyped::col2im(detail::on<T>(at), shape, columns, image);
}

template <class T>
void convgemm(const Submission& at, const Convolution& shape, Index kernel_count, Index batch,
              Element<T> images, Element<T> kernels, Element<T> result) {
    untyped::convgemm(detail::on<T>(at), shape, kernel_count, batch, images, kernels, result);
}

}  // namespace yoke::blas
