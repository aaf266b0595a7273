// Boost.Compute on the default OpenCL device, against the standard library.
#include <gtest/gtest.h>

#include <algorithm>
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <map>
#include <numeric>
#include <random>
#include <vector>

namespace {

namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::_2;

using Values = std::vector<int>;
using DeviceValues = compute::vector<int>;

Values random_values(int limit) {
    static std::mt19937 engine(1);
    Values values(50'021);
    for (int& value : values) value = std::uniform_int_distribution(-limit, limit)(engine);
    return values;
}

Values on_host(DeviceValues::const_iterator first, DeviceValues::const_iterator last) {
    Values values(last - first);
    compute::copy(first, last, values.begin());
    return values;
}

Values on_host(const DeviceValues& values) {
    return on_host(values.begin(), values.end());
}

TEST(Numeric, TransformsAndReduces) {
    Values x = random_values(100);
    const Values y = random_values(100);
    DeviceValues device_x(x);
    const DeviceValues device_y(y);

    compute::transform(device_x.begin(), device_x.end(), device_y.begin(), device_x.begin(),
                       _1 * _2 + 3);
    std::transform(x.begin(), x.end(), y.begin(), x.begin(),
                   [](int a, int b) { return a * b + 3; });
    EXPECT_EQ(on_host(device_x), x);
    EXPECT_EQ(compute::accumulate(device_x.begin(), device_x.end(), 0),
              std::accumulate(x.begin(), x.end(), 0));
}

TEST(Numeric, Scans) {
    Values values = random_values(100);
    DeviceValues device(values);
    compute::exclusive_scan(device.begin(), device.end(), device.begin());
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    EXPECT_EQ(on_host(device), values);
}

TEST(Numeric, ReducesByKey) {
    Values keys = random_values(300);
    std::sort(keys.begin(), keys.end());
    const Values values = random_values(100);
    std::map<int, int> totals;
    for (size_t i = 0; i < keys.size(); ++i) totals[keys[i]] += values[i];
    Values expected;
    for (const auto& [key, total] : totals) expected.push_back(total);

    const DeviceValues device_keys(keys);
    const DeviceValues device_values(values);
    DeviceValues distinct(keys.size());
    DeviceValues sums(keys.size());
    const auto ends = compute::reduce_by_key(device_keys.begin(), device_keys.end(),
                                             device_values.begin(), distinct.begin(), sums.begin());
    EXPECT_EQ(on_host(sums.begin(), ends.second), expected);
}

TEST(Sorts, ByRadix) {
    Values values = random_values(1'000'000'000);
    DeviceValues device(values);
    compute::sort(device.begin(), device.end());
    std::sort(values.begin(), values.end());
    EXPECT_EQ(on_host(device), values);
}

TEST(Sorts, ByMergingKeepsTiesInOrder) {
    Values values = random_values(1'000'000);
    DeviceValues device(values);
    BOOST_COMPUTE_FUNCTION(bool, by_low_byte, (int a, int b), { return (a & 255) < (b & 255); });
    compute::stable_sort(device.begin(), device.end(), by_low_byte);
    std::stable_sort(values.begin(), values.end(),
                     [](int a, int b) { return a % 256U < b % 256U; });
    EXPECT_EQ(on_host(device), values);
}

TEST(Selections, FindTheFirstMatchAndTheFirstExtreme) {
    const Values values = random_values(1000);
    const DeviceValues device(values);
    EXPECT_EQ(compute::find(device.begin(), device.end(), 500) - device.begin(),
              std::find(values.begin(), values.end(), 500) - values.begin());
    EXPECT_EQ(compute::min_element(device.begin(), device.end()) - device.begin(),
              std::min_element(values.begin(), values.end()) - values.begin());
}

TEST(Selections, CopyWhatMatches) {
    const Values values = random_values(1000);
    const DeviceValues device(values);
    DeviceValues kept(values.size());
    const auto end = compute::copy_if(device.begin(), device.end(), kept.begin(), _1 > 300);
    Values expected;
    std::copy_if(values.begin(), values.end(), std::back_inserter(expected),
                 [](int value) { return value > 300; });
    EXPECT_EQ(on_host(kept.begin(), end), expected);
}

}  // namespace
