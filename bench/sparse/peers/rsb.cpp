#include <rsb.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "bench/sparse/peers/peer.hpp"

namespace yoke::bench::spmv {
namespace {

void require(rsb_err_t status, const char* call) {
    if (status == RSB_ERR_NO_ERROR) return;
    std::array<char, 256> reason{};
    rsb_strerror_r(status, reason.data(), reason.size());
    throw std::runtime_error(std::string(call) + " failed: " + reason.data());
}

/// Starts the library on its first call.
rsb_int_t default_threads() {
    static const rsb_int_t threads = [] {
        require(rsb_lib_init(RSB_NULL_INIT_OPTIONS), "rsb_lib_init");
        rsb_int_t count = 0;
        require(rsb_lib_get_opt(RSB_IO_WANT_EXECUTING_THREADS, &count), "rsb_lib_get_opt");
        return count;
    }();
    return threads;
}

void use_threads(rsb_int_t count) {
    require(rsb_lib_set_opt(RSB_IO_WANT_EXECUTING_THREADS, &count), "rsb_lib_set_opt");
}

/// The thread count belongs to the library, so only one of these may live at a time.
template <class T, rsb_type_t type>
class RsbContender : public Contender {
public:
    explicit RsbContender(const Product& product) : product_(product), y_(product.rows) {
        use_threads(default_threads());
        rsb_err_t status = RSB_ERR_NO_ERROR;
        matrix_.reset(rsb_mtx_alloc_from_csr_const(
            product.values, product.row_starts, product.column_indices, product.entries, type,
            product.rows, product.columns, RSB_DEFAULT_ROW_BLOCKING, RSB_DEFAULT_COL_BLOCKING,
            RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS, &status));
        require(status, "rsb_mtx_alloc_from_csr_const");
        tune();
        std::memcpy(y_.data(), product.stale_y, product.y_bytes());
    }

    std::string name() const override { return "rsb"; }

    void run(size_t count) override {
        for (size_t i = 0; i < count; ++i) {
            require(rsb_spmv(RSB_TRANSPOSITION_N, &one, matrix_.get(), product_.x, 1, &zero,
                             y_.data(), 1),
                    "rsb_spmv");
        }
    }

    void read_y(void* y) override { std::memcpy(y, y_.data(), product_.y_bytes()); }

private:
    static constexpr T one = 1;
    static constexpr T zero = 0;

    /// Searches both the partitioning and the thread count, for as long as the library likes.
    void tune() {
        rsb_mtx_t* matrix = matrix_.release();  // The tuner frees it if it finds a better one.
        rsb_real_t speed_up = 0;
        rsb_int_t threads = 0;
        const rsb_err_t status =
            rsb_tune_spmm(&matrix, &speed_up, &threads, 0, 0, RSB_TRANSPOSITION_N, &one, nullptr, 1,
                          RSB_FLAG_WANT_COLUMN_MAJOR_ORDER, product_.x, product_.columns, &zero,
                          y_.data(), product_.rows);
        matrix_.reset(matrix);
        require(status, "rsb_tune_spmm");
        use_threads(threads > 0 ? threads : default_threads());
    }

    Product product_;
    std::vector<T> y_;
    std::unique_ptr<rsb_mtx_t, decltype(&rsb_mtx_free)> matrix_{nullptr, rsb_mtx_free};
};

Contenders prepare(const Product& product) {
    using Single = RsbContender<float, RSB_NUMERICAL_TYPE_FLOAT>;
    using Double = RsbContender<double, RSB_NUMERICAL_TYPE_DOUBLE>;
    Contenders contenders;
    if (product.is_double) {
        contenders.push_back(std::make_unique<Double>(product));
    } else {
        contenders.push_back(std::make_unique<Single>(product));
    }
    return contenders;
}

}  // namespace
}  // namespace yoke::bench::spmv

void yoke_spmv_peer(yoke::bench::spmv::Peer* peer) {
    peer->description = "librsb " RSB_LIBRSB_VER_STRING ", up to " +
                        std::to_string(yoke::bench::spmv::default_threads()) + " threads";
    peer->prepare = yoke::bench::spmv::prepare;
}
