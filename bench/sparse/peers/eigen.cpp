// Eigen includes omp.h, which clang-tidy's installation lacks.
#ifdef __clang_analyzer__
#define EIGEN_DONT_PARALLELIZE
#endif

#include <Eigen/SparseCore>
#include <cstring>

#include "bench/sparse/peers/peer.hpp"

namespace yoke::bench::spmv {
namespace {

template <class T>
class EigenContender : public Contender {
public:
    explicit EigenContender(const Product& product)
        : matrix_(product.rows, product.columns, product.entries, product.row_starts,
                  product.column_indices, static_cast<const T*>(product.values)),
          x_(static_cast<const T*>(product.x), product.columns),
          y_(Eigen::Map<const Vector>(static_cast<const T*>(product.stale_y), product.rows)) {}

    std::string name() const override { return "eigen"; }

    void run(size_t count) override {
        for (size_t i = 0; i < count; ++i) y_.noalias() = matrix_ * x_;
    }

    void read_y(void* y) override { std::memcpy(y, y_.data(), y_.size() * sizeof(T)); }

private:
    using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

    Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor, int32_t>> matrix_;
    Eigen::Map<const Vector> x_;
    Vector y_;
};

Contenders prepare(const Product& product) {
    Contenders contenders;
    if (product.is_double) {
        contenders.push_back(std::make_unique<EigenContender<double>>(product));
    } else {
        contenders.push_back(std::make_unique<EigenContender<float>>(product));
    }
    return contenders;
}

}  // namespace
}  // namespace yoke::bench::spmv

void yoke_spmv_peer(yoke::bench::spmv::Peer* peer) {
    // Fixed now, since librsb's tuning may lower OpenMP's default.
    Eigen::setNbThreads(Eigen::nbThreads());
    peer->description = "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." +
                        std::to_string(EIGEN_MAJOR_VERSION) + ", " +
                        std::to_string(Eigen::nbThreads()) + " threads";
    peer->prepare = yoke::bench::spmv::prepare;
}
