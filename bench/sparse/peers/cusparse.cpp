#include "bench/sparse/peers/cusparse.hpp"

#include <algorithm>

#include "bench/sparse/peers/cuda_api.hpp"

namespace yoke::bench::spmv {
namespace {

using cuda::api;

template <auto release>
struct Releaser {
    void operator()(void* handle) const { (api().*release).unchecked(handle); }
};

using Memory = std::unique_ptr<void, Releaser<&cuda::Api::release>>;
using Matrix = std::unique_ptr<void, Releaser<&cuda::Api::destroy_matrix>>;
using Vector = std::unique_ptr<void, Releaser<&cuda::Api::destroy_vector>>;

void* create(const auto& call, auto... arguments) {
    void* created = nullptr;
    call(&created, arguments...);
    return created;
}

void* handle() {
    static void* const created = create(api().create);
    return created;
}

Memory upload(const void* data, size_t size_bytes) {
    Memory memory(create(api().allocate, size_bytes));
    api().copy(memory.get(), data, size_bytes, cuda::host_to_device);
    return memory;
}

/// What the algorithms share on the device.
struct Inputs {
    explicit Inputs(const Product& product)
        : row_starts(upload(product.row_starts, (product.rows + 1) * sizeof(int32_t))),
          column_indices(upload(product.column_indices, product.entries * sizeof(int32_t))),
          values(upload(product.values, product.entries * product.value_bytes())),
          x(upload(product.x, product.x_bytes())) {}

    Memory row_starts;
    Memory column_indices;
    Memory values;
    Memory x;
};

/// Each has its own descriptor, since that remembers only one preprocessed buffer.
class CusparseContender : public Contender {
public:
    CusparseContender(const Product& product, std::shared_ptr<const Inputs> inputs, int algorithm)
        : product_(product),
          algorithm_(algorithm),
          type_(product.is_double ? cuda::real_64 : cuda::real_32),
          inputs_(std::move(inputs)),
          y_memory_(upload(product.stale_y, product.y_bytes())),
          matrix_(create(api().create_csr, product.rows, product.columns, product.entries,
                         inputs_->row_starts.get(), inputs_->column_indices.get(),
                         inputs_->values.get(), cuda::index_32, cuda::index_32, cuda::base_zero,
                         type_)),
          x_(create(api().create_vector, product.columns, inputs_->x.get(), type_)),
          y_(create(api().create_vector, product.rows, y_memory_.get(), type_)) {
        size_t size_bytes = 0;
        invoke(api().buffer_size, &size_bytes);
        workspace_.reset(create(api().allocate, std::max<size_t>(size_bytes, 256)));
        invoke(api().preprocess, workspace_.get());
        api().synchronize();
    }

    std::string name() const override { return "cusparse algorithm " + std::to_string(algorithm_); }

    void run(size_t count) override {
        for (size_t i = 0; i < count; ++i) invoke(api().multiply, workspace_.get());
        api().synchronize();
    }

    void read_y(void* y) override {
        api().copy(y, y_memory_.get(), product_.y_bytes(), cuda::device_to_host);
    }

private:
    template <int value>
    const void* scalar() const {
        static constexpr float single = value;
        static constexpr double twice = value;
        return product_.is_double ? static_cast<const void*>(&twice) : &single;
    }

    void invoke(const auto& call, auto* last) const {
        call(handle(), cuda::non_transpose, scalar<1>(), matrix_.get(), x_.get(), scalar<0>(),
             y_.get(), type_, algorithm_, last);
    }

    Product product_;
    int algorithm_;
    int type_;
    std::shared_ptr<const Inputs> inputs_;
    Memory y_memory_;
    Memory workspace_;
    Matrix matrix_;
    Vector x_;
    Vector y_;
};

Contenders prepare(const Product& product) {
    const auto inputs = std::make_shared<const Inputs>(product);
    Contenders contenders;
    for (const int algorithm :
         {cuda::default_algorithm, cuda::csr_algorithm_1, cuda::csr_algorithm_2})
        contenders.push_back(std::make_unique<CusparseContender>(product, inputs, algorithm));
    return contenders;
}

}  // namespace

Peer load_cusparse() {
    int version = 0;
    api().get_version(handle(), &version);
    return {"cusparse", "cuSPARSE version " + std::to_string(version), prepare};
}

}  // namespace yoke::bench::spmv
