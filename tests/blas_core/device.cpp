#include "tests/blas_core/device.hpp"

#include <cstring>
#include <vector>

namespace yoke::blas::test {
namespace {

template <class Real>
std::vector<std::byte> encoded_as(const std::vector<Scalar>& values, Precision precision) {
    std::vector<Real> parts;
    for (const Scalar value : values) {
        parts.push_back(static_cast<Real>(value.real()));
        if (is_complex(precision)) parts.push_back(static_cast<Real>(value.imag()));
    }
    const auto bytes = std::as_bytes(std::span(parts));
    return {bytes.begin(), bytes.end()};
}

template <class Real>
std::vector<Scalar> decoded_as(const std::vector<std::byte>& bytes, Precision precision) {
    std::vector<Real> parts(bytes.size() / sizeof(Real));
    std::memcpy(parts.data(), bytes.data(), bytes.size());
    std::vector<Scalar> values;
    for (std::size_t i = 0; i < parts.size(); i += parts_of(precision))
        values.emplace_back(parts[i],
                            is_complex(precision) ? static_cast<double>(parts[i + 1]) : 0);
    return values;
}

auto for_real_type(Precision precision, const auto& function) {
    if (precision == Precision::f16) return function(_Float16{});
    return is_double(precision) ? function(double{}) : function(float{});
}

}  // namespace

cl_device_id device() {
    cl_platform_id platform = nullptr;
    cl_device_id first = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "no platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, nullptr), "no device");
    return first;
}

cl_context context() {
    static cl_device_id only = device();
    static cl_context shared = clCreateContext(nullptr, 1, &only, nullptr, nullptr, nullptr);
    return shared;
}

Owned<cl_command_queue> make_queue(cl_command_queue_properties properties) {
    return Owned<cl_command_queue>(clCreateCommandQueue(context(), device(), properties, nullptr));
}

cl_command_queue queue() {
    static cl_command_queue shared = make_queue().release();
    return shared;
}

std::vector<std::byte> encoded(const std::vector<Scalar>& values, Precision precision) {
    return for_real_type(precision,
                         [&]<class Real>(Real) { return encoded_as<Real>(values, precision); });
}

std::vector<Scalar> contents(cl_mem buffer, Index count, Precision precision) {
    std::vector<std::byte> bytes(count * element_bytes(precision));
    check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                              nullptr),
          "read");
    return for_real_type(precision,
                         [&]<class Real>(Real) { return decoded_as<Real>(bytes, precision); });
}

}  // namespace yoke::blas::test
