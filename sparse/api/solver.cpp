// CG and BiCGStab. The vectors stay on the members, and only scalars come to the host.

#include "sparse/api/solver.hpp"

#include <algorithm>
#include <cmath>

#include "blas/device/opencl.hpp"

namespace yoke::sparse {
namespace {

namespace untyped = blas::untyped;
using blas::Owned;
using blas::VectorView;

template <class Number>
void invert(std::vector<std::byte>& diagonal) {
    for (std::size_t place = 0; place < diagonal.size(); place += sizeof(Number)) {
        Number number;
        std::memcpy(&number, &diagonal[place], sizeof number);
        number = Number(1) / number;
        // A row with nothing on its diagonal is left as it is.
        if (!std::isfinite(std::abs(number))) number = 1;
        std::memcpy(&diagonal[place], &number, sizeof number);
    }
}

bool is_usable(Scalar divisor) {
    return divisor != 0.0 && std::isfinite(std::abs(divisor));
}

class Solver {
public:
    Solver(const System& system, cl_command_queue queue, const SolverOptions& options)
        : system_(system),
          options_(options),
          context_(blas::ask<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT,
                                         "the queue is not valid")),
          queue_(in_order_after(queue)),
          on_{queue_.get(), system.a.precision()},
          scalar_(blas::make_buffer(context_, sizeof(Scalar))),
          residual_(new_vector()) {
        if (!options.uses_jacobi) return;
        std::vector<std::byte> inverse(system.diagonal.begin(), system.diagonal.end());
        switch (on_.precision) {
            case Precision::f32: invert<float>(inverse); break;
            case Precision::f64: invert<double>(inverse); break;
            case Precision::complex_f32: invert<std::complex<float>>(inverse); break;
            default: invert<Scalar>(inverse);
        }
        inverse_diagonal_ = new_vector(inverse.data());
    }

    /// The residual that the methods carry along drifts from the true one, and they can break down.
    /// So they start again from the true one, for as long as that helps.
    Solution solve() {
        using enum Solution::Outcome;
        b_norm_ = norm(system_.b);
        if (b_norm_ == 0) {
            untyped::copy(on_, system_.b, system_.x);
            blas::check(clFinish(queue_.get()), "the solver failed");
            return {};
        }
        for (double before = INFINITY;;) {
            untyped::copy(on_, system_.b, residual_);
            system_.a.multiply(on_.submission, -1, system_.x, 1, residual_);
            const double residual = norm(residual_) / b_norm_;
            if (residual <= options_.tolerance) return {converged, iterations_, residual};
            if (iterations_ >= options_.max_iterations)
                return {out_of_iterations, iterations_, residual};
            if (!(residual < 0.9 * std::exchange(before, residual)))
                return {broke_down, iterations_, residual};
            options_.method == SolverOptions::Method::cg ? conjugate_gradients()
                                                         : stabilised_gradients();
        }
    }

private:
    Owned<cl_command_queue> in_order_after(cl_command_queue queue) const {
        blas::check(clFinish(queue), "the queue's earlier commands failed");
        const auto device = blas::ask<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE,
                                                    "the queue is not valid");
        return blas::make_queue(context_, device);
    }

    VectorView new_vector(const void* contents = nullptr) {
        const Index size = system_.b.size;
        buffers_.push_back(
            blas::make_buffer(context_, size * blas::element_bytes(on_.precision), contents));
        return {buffers_.back().get(), size};
    }

    VectorView work_vector(std::size_t index) {
        while (work_.size() <= index) work_.push_back(new_vector());
        return work_[index];
    }

    Scalar read_scalar(Index parts) const {
        Scalar wide;
        std::complex<float> narrow;
        const bool is_wide = blas::is_double(on_.precision);
        blas::check(
            clEnqueueReadBuffer(queue_.get(), scalar_.get(), CL_TRUE, 0,
                                parts * blas::real_bytes(on_.precision),
                                is_wide ? static_cast<void*>(&wide) : &narrow, 0, nullptr, nullptr),
            "the solver failed");
        return is_wide ? wide : Scalar(narrow);
    }

    Scalar inner(VectorView x, const VectorView& y) const {
        x.is_conjugated = true;
        untyped::dot(on_, x, y, {scalar_.get()});
        return read_scalar(blas::parts_of(on_.precision));
    }

    double norm(const VectorView& x) const {
        untyped::nrm2(on_, x, {scalar_.get()});
        return read_scalar(1).real();
    }

    /// Returns where the result is.
    VectorView precondition(const VectorView& x, const VectorView& spare) const {
        if (!inverse_diagonal_) return x;
        untyped::had(on_, 1, *inverse_diagonal_, x, 0, spare);
        return spare;
    }

    bool goes_on() {
        const double residual = norm(residual_) / b_norm_;
        ++iterations_;
        if (options_.progress) options_.progress(iterations_, residual);
        return residual > options_.tolerance && iterations_ < options_.max_iterations;
    }

    void conjugate_gradients() {
        const VectorView direction = work_vector(0), image = work_vector(1);
        VectorView scaled = precondition(residual_, image);
        untyped::copy(on_, scaled, direction);
        for (Scalar size = inner(residual_, scaled); is_usable(size);) {
            system_.a.multiply(on_.submission, 1, direction, 0, image);
            const Scalar curvature = inner(direction, image);
            if (!is_usable(curvature)) return;
            untyped::axpy(on_, size / curvature, direction, system_.x);
            untyped::axpy(on_, -size / curvature, image, residual_);
            if (!goes_on()) return;
            scaled = precondition(residual_, image);
            const Scalar last = std::exchange(size, inner(residual_, scaled));
            untyped::scal(on_, size / last, direction);
            untyped::axpy(on_, 1, scaled, direction);
        }
    }

    void stabilised_gradients() {
        const VectorView shadow = work_vector(0), direction = work_vector(1),
                         image = work_vector(2), correction = work_vector(3),
                         spare = work_vector(4);
        untyped::copy(on_, residual_, shadow);
        untyped::copy(on_, residual_, direction);
        for (Scalar rho = inner(shadow, residual_); is_usable(rho);) {
            VectorView scaled = precondition(direction, spare);
            system_.a.multiply(on_.submission, 1, scaled, 0, image);
            const Scalar alpha = rho / inner(shadow, image);
            if (!is_usable(alpha)) return;
            untyped::axpy(on_, alpha, scaled, system_.x);
            untyped::axpy(on_, -alpha, image, residual_);

            scaled = precondition(residual_, spare);
            system_.a.multiply(on_.submission, 1, scaled, 0, correction);
            const Scalar omega = inner(correction, residual_) / inner(correction, correction);
            if (is_usable(omega)) {
                untyped::axpy(on_, omega, scaled, system_.x);
                untyped::axpy(on_, -omega, correction, residual_);
            }
            if (!goes_on() || !is_usable(omega)) return;

            const Scalar last = std::exchange(rho, inner(shadow, residual_));
            untyped::axpy(on_, -omega, image, direction);
            untyped::scal(on_, rho / last * alpha / omega, direction);
            untyped::axpy(on_, 1, residual_, direction);
        }
    }

    const System& system_;
    const SolverOptions& options_;
    cl_context context_;
    Owned<cl_command_queue> queue_;
    untyped::On on_;
    Owned<cl_mem> scalar_;
    std::vector<Owned<cl_mem>> buffers_;
    VectorView residual_;
    std::vector<VectorView> work_;
    std::optional<VectorView> inverse_diagonal_;
    double b_norm_ = 0;
    Index iterations_ = 0;
};

}  // namespace

std::vector<std::byte> diagonal_of(const Rows& rows) {
    if (rows.count != rows.columns) return {};
    std::vector<std::byte> diagonal(rows.count * rows.entry_bytes);
    in_parallel(rows, 1, [&](Index begin, Index end) {
        const std::int32_t* column = rows.column.get();
        for (Index row = begin; row < end; ++row) {
            const Index entry =
                std::lower_bound(column + rows.begin(row), column + rows.end(row), row) - column;
            if (entry < rows.end(row) && column[entry] == row)
                copy_value(&diagonal[row * rows.entry_bytes], rows.value(entry), rows.entry_bytes);
        }
    });
    return diagonal;
}

Solution run_solver(const System& system, cl_command_queue queue, const SolverOptions& options) {
    return Solver(system, queue, options).solve();
}

}  // namespace yoke::sparse
