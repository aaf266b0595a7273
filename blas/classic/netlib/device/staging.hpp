#pragma once

#include <vector>
#include <yoke/blas/untyped.hpp>

#include "blas/classic/netlib/device/connection.hpp"
#include "blas/classic/netlib/device/footprint.hpp"

namespace yoke::blas::netlib {

enum class Access { none, read, write, read_write };

/// One call's copies of host arrays. Only what the reference BLAS refers to is read or written.
class Staging {
public:
    Staging(const Connection& connection, Precision precision);
    Staging(const Staging&) = delete;
    ~Staging();

    /// Where to enqueue the call's one routine.
    untyped::On on(Precision precision) { return {{connection_.queue, {}, &ended_}, precision}; }

    /// Each returns a view of the copy. The offset of the view that it is given does not count.
    VectorView add(VectorView view, void* host, Access access);
    MatrixView add(MatrixView view, void* host, Access access);
    ElementView add(void* host, size_t size_bytes, Access access);

    /// Waits for the routine and writes its results to the host: all of them, or if it throws,
    /// none.
    void finish();

private:
    struct Copy {
        Footprint footprint;
        size_t element_bytes;
        std::byte* host;
        bool is_written;
        cl_mem buffer = nullptr;
        std::byte* mapped = nullptr;

        size_t size_bytes() const;
    };

    cl_mem add(const Footprint& footprint, size_t element_bytes, void* host, Access access);
    void map(Copy& copy, cl_map_flags flags) const;
    cl_int unmap(Copy& copy) const;

    Connection connection_;
    size_t element_bytes_;
    std::vector<Copy> copies_;
    cl_event ended_ = nullptr;
};

}  // namespace yoke::blas::netlib
