#include "sparse/product.hpp"

#include <algorithm>
#include <bit>

#include "sparse/part_steps.hpp"
#include "sparse/planning/chooser.hpp"

namespace yoke::sparse {
namespace {

using blas::Argument;

/// Within the extension's limits on operands and kernels.
constexpr std::size_t max_shards_a_call = 28 / max_parts;

/// Each tile is a shard. Every member has steps for all of them, in case another fails.
class ShardCall : public blas::Call {
public:
    ShardCall(const Product& product, std::span<const Shard> shards,
              std::span<const Member> members)
        : Call{"spmv", {std::ssize(shards), 1, 1}},
          product_(product),
          shards_(shards),
          bytes_(blas::element_bytes(product.a.precision)) {
        const Index real_bytes = blas::real_bytes(product.a.precision);
        add_operand("x", product.x.buffer, false, real_bytes);
        add_operand("y", product.y.buffer, true, real_bytes);
        for (Index tile = 0; tile < tiles[0]; ++tile) declare(tile);
        for (const Member& member : members) add_variant(member);
    }

private:
    std::span<const Part> parts_of(const Shard& shard) const {
        return product_.alpha == 0.0 ? std::span<const Part>() : shard.parts;
    }

    cl_extent_yoke only_for(Index tile, Index begin, Index end, Index stride_bytes) {
        std::vector<cl_ulong>& ranges = bounds.emplace_back(2 * tiles[0]);
        ranges[2 * tile] = begin;
        ranges[2 * tile + 1] = end;
        return {static_cast<cl_ulong>(end), stride_bytes, 0, 0, ranges.data()};
    }

    void declare_rows(cl_uint operand, cl_uint mode, const blas::MatrixOperand& matrix, Index tile,
                      Index begin, Index end) {
        const auto& places = matrix.places;
        accesses.push_back(
            {operand,
             mode,
             static_cast<cl_ulong>(places.offset * bytes_),
             static_cast<cl_ulong>(bytes_),
             {only_for(tile, begin, end, matrix.rows > 1 ? places.row_step * bytes_ : 0),
              {static_cast<cl_ulong>(matrix.columns),
               matrix.columns > 1 ? places.column_step * bytes_ : 0, CL_NO_AXIS_YOKE}}});
    }

    void declare(Index tile) {
        const Shard& shard = shards_[tile];
        partition.resize(shard.rows.member + 1);
        ++partition.back();
        declare_rows(1, product_.beta == 0.0 ? CL_ACCESS_OVERWRITE_YOKE : CL_ACCESS_UPDATE_YOKE,
                     product_.y, tile, shard.rows.first_row,
                     shard.rows.first_row + shard.rows.row_count);
        if (parts_of(shard).empty()) return;
        for (const auto& [begin, end] : shard.columns)
            declare_rows(0, CL_ACCESS_READ_YOKE, product_.x, tile, begin, end);
        for (const Part& part : shard.parts) {
            const Argument store = add_operand("part", part.store.get(), false, 0);
            accesses.push_back(
                {store.index, CL_ACCESS_READ_YOKE, 0, 1, {only_for(tile, 0, part.bytes, 1)}});
            work += static_cast<Index>(part.workload.values);
            carry_bytes_ = std::max(
                carry_bytes_, part.carries * part.recipe.block.rows * product_.y.columns * bytes_);
        }
    }

    void add_variant(const Member& member) {
        blas::Variant& variant = variants.emplace_back(blas::Variant{member.mask});
        if (carry_bytes_ > 0) variant.scratch.push_back({static_cast<cl_ulong>(carry_bytes_), 0});
        cl_uint operand = 2;
        for (Index tile = 0; tile < tiles[0]; ++tile) {
            const std::span<const Part> parts = parts_of(shards_[tile]);
            PartSteps steps(member, product_, shards_[tile].rows, tile, variant.steps);
            if (parts.empty() || !parts.front().visits_all_rows()) steps.add_scaling();
            for (const Part& part : parts) steps.add(part, Argument::operand(operand++));
        }
    }

    const Product& product_;
    std::span<const Shard> shards_;
    Index bytes_;
    Index carry_bytes_ = 0;
};

}  // namespace

PreparedProduct::PreparedProduct(blas::Device& device, const Product& product,
                                 std::span<const Member> members)
    : product_(product) {
    constexpr std::uint64_t max_vectors = 4;
    const std::span<const Shard> shards = product.a.shards;
    for (Index first = 0; first < product.y.columns;) {
        const Index count =
            std::bit_floor(std::min<std::uint64_t>(product.y.columns - first, max_vectors));
        Product pass = product;
        pass.x = product.x.block(0, first, product.x.rows, count);
        pass.y = product.y.block(0, first, product.y.rows, count);
        for (std::size_t shard = 0; shard < shards.size(); shard += max_shards_a_call) {
            const auto call = std::make_shared<const blas::Call>(ShardCall(
                pass, shards.subspan(shard, std::min(max_shards_a_call, shards.size() - shard)),
                members));
            calls_.push_back({device.backend().prepare(call), call->buffers});
        }
        first += count;
    }
}

bool PreparedProduct::serves(const Product& other) const {
    const auto is_alike = [](const blas::MatrixOperand& one, const blas::MatrixOperand& two) {
        return one.rows == two.rows && one.columns == two.columns && one.places == two.places;
    };
    // Zero's sign reaches the result.
    const auto bits_of = [](Scalar x) { return std::bit_cast<std::array<std::uint64_t, 2>>(x); };
    return &other.a == &product_.a && bits_of(other.alpha) == bits_of(product_.alpha) &&
           bits_of(other.beta) == bits_of(product_.beta) &&
           other.conjugates == product_.conjugates && is_alike(other.x, product_.x) &&
           is_alike(other.y, product_.y);
}

void PreparedProduct::enqueue(blas::Chain& chain, cl_mem x, cl_mem y) const {
    std::array<cl_mem, 2 + max_shards_a_call * max_parts> operands{x, y};
    for (const auto& [call, buffers] : calls_) {
        std::copy(buffers.begin() + 2, buffers.end(), operands.begin() + 2);
        chain.enqueue(call, std::span(operands).first(buffers.size()));
    }
}

std::shared_ptr<const PreparedProduct> RecentProducts::find_or_prepare(blas::Device& device,
                                                                       const Product& product) {
    const std::scoped_lock lock(mutex_);
    for (const auto& known : known_) {
        if (known && known->serves(product)) return known;
    }
    return known_[prepared_count_++ % known_.size()] = std::make_shared<const PreparedProduct>(
               device, product, device.members(product.a.precision));
}

}  // namespace yoke::sparse
