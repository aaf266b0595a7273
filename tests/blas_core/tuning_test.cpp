#include <gmock/gmock.h>

#include <fstream>

#include "blas/tuning/gemm_candidates.hpp"
#include "blas/tuning/search.hpp"
#include "tests/blas_core/model.hpp"
#include "toolkit/process.hpp"

namespace yoke::blas::test {
namespace {

using enum GemmParameters::Method;
using testing::HasSubstr;
using testing::ThrowsMessage;

Member invented_gpu(Index nvidia, Index max_group_items = 1024, Index local_bytes = 48 << 10) {
    Member member;
    member.identity = "A GPU, 100 units";
    member.nvidia = nvidia;
    member.units = 100;
    member.max_group_items = max_group_items;
    member.local_bytes = local_bytes;
    return member;
}

TEST(Defaults, SuitEveryMemberAndShape) {
    for (const Member& member : {invented_gpu(90), invented_gpu(86), invented_gpu(70),
                                 invented_gpu(0, 256, 32 << 10), invented_gpu(0, 32, 16 << 10)}) {
        for (std::size_t index = 0; index < precision_names.size(); ++index) {
            const auto precision = static_cast<Precision>(index);
            EXPECT_TRUE(modest_parameters(member, precision).suits(member, precision));
            for (const GemmShape shape : {GemmShape{1, 1, 0}, {7, 9000, 33}, {8192, 8192, 8192}})
                EXPECT_TRUE(default_parameters(member, precision, shape).suits(member, precision));
        }
    }
}

TEST(Defaults, FollowTheShapeAndKeepSinglePrecisionOffTensorCores) {
    const Member gpu = invented_gpu(90);
    const GemmShape large{8192, 8192, 8192};
    EXPECT_EQ(default_parameters(gpu, Precision::f16, large).method, hopper);
    EXPECT_TRUE(default_parameters(gpu, Precision::f64, large).uses_tensor_cores);
    EXPECT_EQ(default_parameters(gpu, Precision::f32, {64, 64, 64}).method, direct);
    EXPECT_GT(default_parameters(gpu, Precision::f32, {32, 32, 100'000}).slices, 16);
    for (const GemmParameters& candidate : first_candidates(gpu, Precision::f32, large))
        EXPECT_FALSE(candidate.uses_tensor_cores);
}

class Table : public testing::Test {
protected:
    TuningTable table_of(const std::string& text) const {
        std::ofstream(path_) << text;
        return TuningTable::read(path_);
    }

    ScratchFolder folder_;
    std::filesystem::path path_ = folder_.path() / "table.json";
    Member gpu_ = invented_gpu(90);
    const std::string version_1 = R"({"format": "yoke-tuning", "version": 1, "other": [5], "gemm": [
        {"member": "A GPU, 100 units", "precision": "complex-single",
         "shape": {"rows": 1000, "columns": 200, "depth": 30, "batch": 1},
         "parameters": {"method": "packed", "tensor_cores": false, "rows": 64, "columns": 32,
                        "depth": 8, "item_rows": 8, "item_columns": 4, "stages": 3,
                        "registers": 128, "slices": 1, "panel_rows": 0}}]})";
};

TEST_F(Table, Version1ServesNearbyShapesOfItsMemberAndPrecision) {
    const TuningTable table = table_of(version_1);
    const GemmParameters* found = table.find(gpu_, Precision::complex_f32, {1400, 150, 30});
    ASSERT_TRUE(found);
    EXPECT_EQ(*found, (GemmParameters{packed, false, 64, 32, 8, 8, 4, 3, 128}));
    EXPECT_FALSE(table.find(gpu_, Precision::complex_f32, {1600, 200, 30}));
    EXPECT_FALSE(table.find(gpu_, Precision::f32, {1000, 200, 30}));
    EXPECT_FALSE(table.find(invented_gpu(90, 32), Precision::complex_f32, {1000, 200, 30}));
    gpu_.identity = "Another";
    EXPECT_FALSE(table.find(gpu_, Precision::complex_f32, {1000, 200, 30}));
}

TEST_F(Table, StoringReplacesOneEntryAndKeepsTheRest) {
    table_of(version_1);
    GemmParameters parameters{direct, false, 32, 32, 8, 4, 4};
    TuningTable::store(path_, {gpu_.identity, Precision::f32, {9, 9, 9}, parameters});
    parameters.slices = 4;
    TuningTable::store(path_, {gpu_.identity, Precision::f32, {9, 9, 9}, parameters});
    const TuningTable table = TuningTable::read(path_);
    EXPECT_EQ(*table.find(gpu_, Precision::f32, {9, 9, 9}), parameters);
    EXPECT_TRUE(table.find(gpu_, Precision::complex_f32, {1000, 200, 30}));
    std::ostringstream text;
    text << std::ifstream(path_).rdbuf();
    EXPECT_THAT(text.str(), HasSubstr("\"other\""));
}

TEST_F(Table, ABadFileIsRefusedWithItsCause) {
    const auto changed = [&](const std::string& from, const std::string& to) {
        return std::string(version_1).replace(version_1.find(from), from.size(), to);
    };
    for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
             {version_1.substr(0, 99), "parse error"},
             {"[]", "not a tuning table"},
             {std::string(1000, '['), "nested"},
             {changed("\"version\": 1", "\"version\": 2"), "version 1"},
             {changed("1000", "-1"), "rows is not a whole number"},
             {changed("packed", "magic"), "unknown method"}}) {
        EXPECT_THAT([&] { table_of(bad.first); },
                    ThrowsMessage<std::runtime_error>(HasSubstr(bad.second)));
    }
}

TEST(Trial, NoticesParametersThatGiveAWrongResult) {
    const Member member = Device::of(queue())->members(Precision::f32).front();
    Trial trial(queue(), Precision::f32, {70, 70, 70});
    EXPECT_TRUE(trial.is_right(member, {direct, false, 16, 16, 8, 4, 4}));
    // Twelve rows for each work-item leave some of the sixteen out.
    EXPECT_FALSE(trial.is_right(member, {direct, false, 16, 16, 8, 12, 4}));
}

TEST(Trial, ItsVerdictIsKeptForEachSetOfParameters) {
    Device& device = *Device::of(queue());
    const Member member = device.members(Precision::f32).front();
    testing::internal::CaptureStderr();
    for (int round = 0; round < 2; ++round) {
        EXPECT_TRUE(passes_trial(device, member, Precision::f32, {direct, false, 16, 16, 8, 4, 4}));
        EXPECT_FALSE(
            passes_trial(device, member, Precision::f32, {direct, false, 16, 16, 8, 12, 4}));
    }
    EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), 1);
}

TEST(Search, PastItsDeadlineTriesOnlyTheDefault) {
    const Member member = Device::of(queue())->members(Precision::f32).front();
    const GemmShape shape{64, 64, 64};
    const SearchResult result =
        search(queue(), member, Precision::f32, shape, {},
               [](const Timed&, const std::string& fault) { EXPECT_EQ(fault, ""); });
    EXPECT_EQ(result.tried, 1);
    EXPECT_EQ(result.best.parameters, default_parameters(member, Precision::f32, shape));
}

}  // namespace
}  // namespace yoke::blas::test
