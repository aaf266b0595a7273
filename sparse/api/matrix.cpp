#include <algorithm>
#include <cstdio>

#include "blas/routines/routine.hpp"
#include "sparse/api/solver.hpp"
#include "sparse/formats/blocks.hpp"
#include "sparse/product.hpp"

namespace yoke::sparse {
namespace {

using blas::MatrixOperand;
using blas::Routine;
using Problem = Error::Problem;

void check_options(const Options& options) {
    Routine::require_count("format", static_cast<int>(options.format), 0,
                           std::ssize(format_names) - 1);
    const auto [least, most] = std::minmax(options.block_rows, options.block_columns);
    Routine::require(most <= max_block_side && (least > 0 || (least == 0 && most == 0)),
                     Problem::size, "block_rows",
                     "a block's sides are both from 1 to 8, or both 0");
    Routine::require_count("expected_products", options.expected_products, 0, INT64_MAX);
    Routine::require_count("density_cells", options.density_cells, 0, 4096);
}

std::vector<Measurement> stored_measurements() {
    try {
        return read_measurements(blas::usual_table_path());
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "yoke-sparse: %s; the defaults are used\n", error.what());
        return {};
    }
}

}  // namespace

struct UntypedMatrix::State {
    const Cocktail& cocktail_for(Operation operation) const {
        const std::optional<Cocktail>& cocktail = operation == Operation::plain ? plain : transpose;
        if (!cocktail) {
            throw Error(Problem::structure, "multiply", "operation",
                        operation == Operation::plain
                            ? "the matrix was made without stores_plain"
                            : "the matrix was made without stores_transpose");
        }
        return *cocktail;
    }

    template <class View>
    void multiply(const Submission& submission, Scalar alpha, const View& x, Scalar beta,
                  const View& y, Operation operation) const {
        Routine::run("multiply", {submission, precision}, [&](Routine& routine) {
            const blas::Device& own = routine.chain.device();
            Routine::require(own.context() == device->context() && own.id() == device->id(),
                             Problem::buffer, "queue",
                             "it is not of the matrix's context and device");
            const Product product{routine.scalar(alpha),
                                  cocktail_for(operation),
                                  operation == Operation::adjoint && blas::is_complex(precision),
                                  operand_of(routine, "x", x, Routine::read),
                                  routine.scalar(beta),
                                  operand_of(routine, "y", y, Routine::written)};
            Routine::require(!x.is_conjugated, Problem::structure, "x", "it cannot be conjugated");
            Routine::require_size("x", "rows", product.x.rows, product.a.columns);
            Routine::require_size("y", "rows", product.y.rows, product.a.rows);
            Routine::require_size("y", "columns", product.y.columns, product.x.columns);
            Routine::require(x.buffer != y.buffer || x.offset != y.offset || rows * columns == 0,
                             Problem::buffer, "y", "it overlaps x");
            recent->find_or_prepare(*device, product)->enqueue(routine.chain, x.buffer, y.buffer);
        });
    }

    static MatrixOperand operand_of(const Routine& routine, const char* name,
                                    const blas::MatrixView& view, Routine::Use use) {
        return routine.plain_matrix(name, view, use);
    }
    static MatrixOperand operand_of(const Routine& routine, const char* name,
                                    const blas::VectorView& view, Routine::Use use) {
        return MatrixOperand::column_of(routine.vector(name, view, use));
    }

    std::shared_ptr<blas::Device> device;
    Precision precision;
    Index rows;
    Index columns;
    std::optional<Cocktail> plain;
    std::optional<Cocktail> transpose;
    std::vector<std::byte> diagonal;  ///< Of a square matrix, for the preconditioner.
    std::unique_ptr<RecentProducts> recent = std::make_unique<RecentProducts>();
};

UntypedMatrix::UntypedMatrix(cl_command_queue queue, const Arrays& arrays, const Options& options) {
    Routine::run("matrix", {queue, arrays.precision}, [&](Routine&) {
        check_options(options);
        const Rows rows = rows_of(arrays);
        state_ = std::make_unique<State>(
            State{blas::Device::of(queue), arrays.precision, rows.count, rows.columns});
        const std::vector<Measurement> measurements = stored_measurements();
        const auto store = [&](std::optional<Cocktail>& cocktail, const Rows& stored) {
            cocktail.emplace(
                *state_->device, arrays.precision, stored, options,
                share_rows(stored, state_->device->all_members(), arrays.precision, measurements),
                measurements);
        };
        if (options.stores_plain) store(state_->plain, rows);
        if (options.stores_transpose) store(state_->transpose, transposed(rows));
        state_->diagonal = diagonal_of(rows);
    });
}

UntypedMatrix::UntypedMatrix(UntypedMatrix&&) noexcept = default;
UntypedMatrix& UntypedMatrix::operator=(UntypedMatrix&&) noexcept = default;
UntypedMatrix::~UntypedMatrix() = default;

Index UntypedMatrix::rows() const {
    return state_->rows;
}

Index UntypedMatrix::columns() const {
    return state_->columns;
}

Precision UntypedMatrix::precision() const {
    return state_->precision;
}

const Report& UntypedMatrix::report(Operation operation) const {
    return state_->cocktail_for(operation).report;
}

void UntypedMatrix::multiply(const Submission& submission, Scalar alpha, const blas::MatrixView& x,
                             Scalar beta, const blas::MatrixView& y, Operation operation) const {
    state_->multiply(submission, alpha, x, beta, y, operation);
}

void UntypedMatrix::multiply(const Submission& submission, Scalar alpha, const blas::VectorView& x,
                             Scalar beta, const blas::VectorView& y, Operation operation) const {
    state_->multiply(submission, alpha, x, beta, y, operation);
}

void UntypedMatrix::update_values(const Arrays& arrays) {
    Routine::named("update_values", [&] {
        Routine::require(arrays.precision == precision(), Problem::precision, "arrays",
                         "their precision is not the matrix's");
        Routine::require_size("arrays", "rows", arrays.rows, rows());
        Routine::require_size("arrays", "columns", arrays.columns, columns());
        const Rows fresh = rows_of(arrays);
        State next{state_->device, precision(), rows(), columns()};
        for (const auto& old : {&state_->plain, &state_->transpose}) {
            if (*old)
                Routine::require_size("arrays", "entries", fresh.entries(), (*old)->report.entries);
        }
        if (state_->plain) next.plain.emplace(*next.device, *state_->plain, fresh);
        if (state_->transpose)
            next.transpose.emplace(*next.device, *state_->transpose, transposed(fresh));
        next.diagonal = diagonal_of(fresh);
        *state_ = std::move(next);
    });
}

Solution UntypedMatrix::solve(cl_command_queue queue, const blas::VectorView& b,
                              const blas::VectorView& x, const SolverOptions& options) const {
    Solution solution;
    Routine::run("solve", {queue, precision()}, [&](Routine& routine) {
        Routine::require(rows() == columns(), Problem::size, "a", "it is not square");
        routine.vector("b", b);
        routine.vector("x", x, Routine::written);
        Routine::require_size("b", "elements", b.size, rows());
        Routine::require_size("x", "elements", x.size, rows());
        Routine::require(options.tolerance >= 0, Problem::size, "tolerance",
                         "it is negative, or not a number");
        if (rows() > 0) solution = run_solver({*this, state_->diagonal, b, x}, queue, options);
    });
    return solution;
}

}  // namespace yoke::sparse
