#pragma once

#include <mutex>

#include "blas/operations/operands.hpp"
#include "sparse/cocktail.hpp"

namespace yoke::sparse {

struct Product {
    Scalar alpha;
    const Cocktail& a;
    bool conjugates = false;
    blas::MatrixOperand x;
    Scalar beta;
    blas::MatrixOperand y;
};

/// y = alpha a x + beta y, with each shard on its own member, for x and y in any buffers.
class PreparedProduct {
public:
    /// The device, which has those members, and the cocktail must outlive it.
    PreparedProduct(blas::Device& device, const Product& product, std::span<const Member> members);

    /// Whether that one differs only in its buffers.
    bool serves(const Product& other) const;
    void enqueue(blas::Chain& chain, cl_mem x, cl_mem y) const;

private:
    Product product_;
    std::vector<std::pair<blas::PreparedCall, std::vector<cl_mem>>> calls_;
};

/// Preparing a small product takes as long as running it, and programs repeat a few. Any thread may
/// use it.
class RecentProducts {
public:
    std::shared_ptr<const PreparedProduct> find_or_prepare(blas::Device& device,
                                                           const Product& product);

private:
    std::mutex mutex_;
    std::array<std::shared_ptr<const PreparedProduct>, 4> known_;
    std::size_t prepared_count_ = 0;
};

}  // namespace yoke::sparse
