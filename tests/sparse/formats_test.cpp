// Every format against a serial product.

#include <set>

#include "sparse/part_steps.hpp"
#include "sparse/planning/chooser.hpp"
#include "tests/sparse/samples.hpp"

namespace yoke::sparse::test {
namespace {

using blas::Layout;
using enum Precision;

class Formats : public testing::TestWithParam<Format> {};

TEST_P(Formats, DegenerateShapesAreRight) {
    for (Sample& sample : degenerate_samples()) {
        const UntypedMatrix a = sample.stored(f64, {GetParam(), 3, 3});
        EXPECT_TRUE(is_right(sample, a));
        EXPECT_TRUE(is_right(sample, a, {.alpha = 2, .beta = -3}));
    }
}

TEST_P(Formats, RealMatricesAreRight) {
    if (!std::filesystem::is_directory(REAL_MATRICES))
        GTEST_SKIP() << "there is no folder " REAL_MATRICES;
    int count = 0;
    for (const auto& file : std::filesystem::directory_iterator(REAL_MATRICES)) {
        if (file.path().extension() != ".mtx") continue;
        const Triplets read = read_matrix_market(file);
        Sample sample{file.path().filename(), read.rows, read.columns};
        for (std::size_t e = 0; e < read.row.size(); ++e) {
            sample.add(read.row[e], read.column[e],
                       read.is_complex ? Scalar(read.values[2 * e], read.values[2 * e + 1])
                                       : read.values[e]);
        }
        EXPECT_TRUE(
            is_right(sample, sample.stored(read.is_complex ? complex_f64 : f64, {GetParam()})));
        ++count;
    }
    EXPECT_GT(count, 0);
}

TEST_P(Formats, SeveralVectorsTransposesAndNewValuesAreRight) {
    Sample sample = blocks_of_three(400);
    for (Index j = 0; j < sample.columns; ++j) sample.add(5, j, 1);
    UntypedMatrix a = sample.stored(
        complex_f32,
        {.format = GetParam(), .block_rows = 2, .block_columns = 3, .stores_transpose = true});
    EXPECT_TRUE(is_right(sample, a, {5, Layout::row_major, Operation::plain, {1, 2}, {0, -1}}));
    for (Scalar& value : sample.values) value = std::conj(value) + 1.0;
    a.update_values(sample.arrays(complex_f32));
    EXPECT_TRUE(is_right(sample, a, {2, Layout::column_major, Operation::adjoint}));
    EXPECT_TRUE(is_right(sample, a, {1, Layout::row_major, Operation::transposed}));
    EXPECT_TRUE(is_right(sample, a, {.alpha = 0, .beta = 2}));
    EXPECT_TRUE(is_right(sample, sample.stored(f32, {GetParam(), 4, 4})));
}

/// Layouts for a GPU with its kernels, on whatever device there is.
class GpuKernels : public Formats {
protected:
    /// Only the parts are for a GPU if `runs_as_gpu` is false, as when a CPU takes over a GPU's
    /// rows.
    void expect_right(Sample sample, Precision precision, const Trial& trial, bool runs_as_gpu) {
        const std::shared_ptr<blas::Device> device = blas::Device::of(queue());
        Member gpu = device->members(precision).front();
        gpu.is_cpu = false;
        gpu.units = 100;
        const Target target{context(), queue(), precision, gpu};
        Rows rows = rows_of(sample.arrays(precision));
        if (rows.entries() == 0) return;
        Cocktail a(*device, precision, rows, {}, {}, {});
        Shard& shard = a.shards.emplace_back(Shard{{0, 0, rows.count}, {}, {{0, rows.columns}}});
        while (rows.entries() > 0) {
            const Recipe recipe = choose_recipe(target, Speeds(gpu, precision, rows.entries(), {}),
                                                {GetParam(), 3, 2}, rows, std::ssize(shard.parts));
            shard.parts.push_back(make_part(target, recipe, rows, shard.parts.empty()));
        }
        EXPECT_TRUE(is_right(sample, precision, trial, [&](const auto& x, const auto& y) {
            blas::Chain chain({queue(), precision});
            const Product product{trial.alpha, a,
                                  false,       blas::MatrixOperand::of(x),
                                  trial.beta,  blas::MatrixOperand::of(y)};
            PreparedProduct(*device, product,
                            runs_as_gpu ? std::span<const Member>(&gpu, 1) : chain.members())
                .enqueue(chain, x.buffer, y.buffer);
            chain.finish();
        }));
    }
};

TEST_P(GpuKernels, AreRight) {
    for (const Sample& sample : degenerate_samples())
        expect_right(sample, f32, {.alpha = 2, .beta = 1}, true);
    expect_right(blocks_of_three(200), complex_f64, {2, Layout::row_major}, true);
    expect_right(blocks_of_three(200), f64, {}, false);
}

const auto all_formats = testing::Values(Format::automatic, Format::dia, Format::bdia, Format::ell,
                                         Format::sell, Format::csr, Format::coo, Format::hyb,
                                         Format::bcsr, Format::bell, Format::sbell);
const auto name_of = [](const auto& info) {
    return std::string(format_names[static_cast<int>(info.param)]);
};

INSTANTIATE_TEST_SUITE_P(, Formats, all_formats, name_of);
INSTANTIATE_TEST_SUITE_P(, GpuKernels, all_formats, name_of);

TEST(Products, DifferInScalarsLayoutsAndBuffersInAnyOrder) {
    Sample sample = scattered(300, 5);
    const UntypedMatrix a = sample.stored(complex_f64, {.stores_transpose = true});
    const Trial trials[] = {{},
                            {.alpha = 2},
                            {.beta = 1},
                            {1, Layout::row_major},
                            {2},
                            {.operation = Operation::transposed},
                            {.operation = Operation::adjoint}};
    for (const Trial& first : trials) {
        for (const Trial& second : trials)
            EXPECT_TRUE(is_right(sample, a, first) && is_right(sample, a, second));
    }
}

TEST(Shards, EveryMemberOfAFixedPolicyHasRows) {
    Sample sample = stencil(60);
    const UntypedMatrix a = sample.stored(f64);
    std::set<std::string> members;
    for (const PartReport& part : a.report().parts) members.insert(part.member);
    const std::span<const Member> all = blas::Device::of(queue())->all_members();
    EXPECT_EQ(members.size(), all.front().fixed_weight < 0 ? 1 : all.size());
}

TEST(Shards, RowsThatOutgrowABufferAreCutIntoMany) {
    Sample sample = scattered(6000, 5);
    const Rows rows = rows_of(sample.arrays(f64));
    const std::shared_ptr<blas::Device> device = blas::Device::of(queue());
    const Cocktail a(*device, f64, rows, {Format::csr},
                     share_rows(rows, device->all_members(), f64, {}, 2000), {});
    EXPECT_GT(a.shards.size(), 16);
    EXPECT_TRUE(is_right(sample, f64, {.beta = 2}, [&](const auto& x, const auto& y) {
        blas::Chain chain({queue(), f64});
        PreparedProduct(*device,
                        {1, a, false, blas::MatrixOperand::of(x), 2, blas::MatrixOperand::of(y)},
                        chain.members())
            .enqueue(chain, x.buffer, y.buffer);
    }));
}

}  // namespace
}  // namespace yoke::sparse::test
