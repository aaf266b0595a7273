#pragma once

#include <gtest/gtest.h>

#include <yoke/algebra.hpp>

#include "tests/algebra/serial.hpp"

namespace yoke::algebra {

template <class T>
Matrix<T> upload(const serial::Table& table) {
    return {table.rows, table.columns, table.as<T>()};
}

template <class T>
SparseMatrix<T> upload(const serial::Entries& entries) {
    return {entries.shape, entries.rows, entries.columns,
            std::vector<T>(entries.values.begin(), entries.values.end())};
}

template <class T>
testing::AssertionResult matches(const Matrix<T>& found, const serial::Table& wanted) {
    const std::vector<T> elements = found.read();
    const std::string difference =
        serial::difference(wanted, found.shape(), {elements.begin(), elements.end()});
    return difference.empty() ? testing::AssertionSuccess()
                              : testing::AssertionFailure() << difference;
}

/// Each test runs with the kernels for a CPU and with those for a GPU, whatever the device is.
class OnEachTarget : public testing::TestWithParam<Target> {
public:
    static std::string name_of(const testing::TestParamInfo<Target>& test) {
        return test.param == Target::gpu ? "ForGpu" : "ForCpu";
    }

protected:
    void SetUp() override { set_target(GetParam()); }
    void TearDown() override { set_target(Target::lead_member); }

    static bool is_gpu() { return GetParam() == Target::gpu; }
};

}  // namespace yoke::algebra
