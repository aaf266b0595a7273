#include "blas/classic/netlib/device/staging.hpp"

#include <algorithm>

#include "blas/device/precision.hpp"

namespace yoke::blas::netlib {
namespace {

/// Up to this size, gathering an array on the side costs less than the commands of a map.
constexpr size_t small_bytes = 64 << 10;

void gather(const Footprint& footprint, size_t element_bytes, const std::byte* host,
            std::byte* copy) {
    for (Index i = 0; i < footprint.run_count(); ++i) {
        const auto [in_host, in_copy, count] = footprint.run(i);
        std::copy_n(host + in_host * element_bytes, count * element_bytes,
                    copy + in_copy * element_bytes);
    }
}

void scatter(const Footprint& footprint, size_t element_bytes, const std::byte* copy,
             std::byte* host) {
    for (Index i = 0; i < footprint.run_count(); ++i) {
        const auto [in_host, in_copy, count] = footprint.run(i);
        std::copy_n(copy + in_copy * element_bytes, count * element_bytes,
                    host + in_host * element_bytes);
    }
}

}  // namespace

size_t Staging::Copy::size_bytes() const {
    return std::max<size_t>(footprint.copy_size(), 1) * element_bytes;  // No buffer is empty.
}

Staging::Staging(const Connection& connection, Precision precision)
    : connection_(connection), element_bytes_(blas::element_bytes(precision)) {}

Staging::~Staging() {
    for (Copy& copy : copies_) {
        if (copy.mapped) unmap(copy);
        if (copy.buffer) clReleaseMemObject(copy.buffer);
    }
    if (ended_) clReleaseEvent(ended_);
    // This gives the memory back now, and leaves no failure for the next call to find.
    clFinish(connection_.queue);
}

VectorView Staging::add(VectorView view, void* host, Access access) {
    view.buffer = add(Footprint(view), element_bytes_, host, access);
    view.offset = 0;
    view.increment = 1;
    return view;
}

MatrixView Staging::add(MatrixView view, void* host, Access access) {
    const Footprint footprint(view);
    view.buffer = add(footprint, element_bytes_, host, access);
    view.offset = 0;
    if (view.leading) view.leading = footprint.copy_leading();
    return view;
}

ElementView Staging::add(void* host, size_t size_bytes, Access access) {
    return {add(Footprint(VectorView{.size = 1}), size_bytes, host, access)};
}

cl_mem Staging::add(const Footprint& footprint, size_t element_bytes, void* host, Access access) {
    const bool is_empty = footprint.copy_size() == 0;
    const bool is_read = !is_empty && (access == Access::read || access == Access::read_write);
    const bool is_written = !is_empty && (access == Access::write || access == Access::read_write);
    Copy& copy = copies_.emplace_back(
        Copy{footprint, element_bytes, static_cast<std::byte*>(host), is_written});

    void* contents = is_read && footprint.is_whole() ? host : nullptr;
    std::vector<std::byte> gathered;
    if (is_read && !contents && copy.size_bytes() <= small_bytes) {
        gathered.resize(copy.size_bytes());
        gather(footprint, element_bytes, copy.host, gathered.data());
        contents = gathered.data();
    }
    cl_int status = CL_SUCCESS;
    copy.buffer = clCreateBuffer(connection_.context, contents ? CL_MEM_COPY_HOST_PTR : 0,
                                 copy.size_bytes(), contents, &status);
    check(status, "clCreateBuffer");
    if (is_read && !contents) {
        map(copy, CL_MAP_WRITE_INVALIDATE_REGION);
        gather(footprint, element_bytes, copy.host, copy.mapped);
        check(unmap(copy), "clEnqueueUnmapMemObject");
    }
    return copy.buffer;
}

void Staging::map(Copy& copy, cl_map_flags flags) const {
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(connection_.queue, copy.buffer, CL_TRUE, flags, 0,
                                      copy.size_bytes(), 0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    copy.mapped = static_cast<std::byte*>(mapped);
}

cl_int Staging::unmap(Copy& copy) const {
    return clEnqueueUnmapMemObject(connection_.queue, copy.buffer,
                                   std::exchange(copy.mapped, nullptr), 0, nullptr, nullptr);
}

void Staging::finish() {
    for (Copy& copy : copies_) {
        if (copy.is_written) map(copy, CL_MAP_READ);
    }
    // Not every driver fails a map that follows a failed kernel.
    check(clWaitForEvents(1, &ended_), "clWaitForEvents");
    for (const Copy& copy : copies_) {
        if (copy.is_written) scatter(copy.footprint, copy.element_bytes, copy.mapped, copy.host);
    }
}

}  // namespace yoke::blas::netlib
