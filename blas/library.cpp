#include <yoke/blas/untyped.hpp>

#include "blas/device/device.hpp"

void yoke::blas::clear_cache() {
    Device::forget_all();
}
