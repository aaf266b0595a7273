#include <array>
#include <bit>

#include "runtime/api/boundary.hpp"

namespace yoke::runtime {
namespace {

/// Newer loaders know slots that our headers do not.
struct PaddedTable {
    cl_icd_dispatch known;
    std::array<void*, 64> later;
};

cl_int CL_API_CALL unknown_entry_point() {
    return api::guarded([] { refuse(CL_INVALID_OPERATION, "Yoke does not have this function"); });
}

PaddedTable make_table() {
    std::array<void*, sizeof(PaddedTable) / sizeof(void*)> slots{};
    slots.fill(reinterpret_cast<void*>(unknown_entry_point));
    auto table = std::bit_cast<PaddedTable>(slots);

    using namespace api;
    for (const auto install :
         {install_absent, install_platform, install_device, install_context, install_queue,
          install_buffer, install_image, install_sampler, install_memory_object,
          install_image_transfer, install_transfer, install_map, install_program, install_build,
          install_kernel, install_launch, install_event}) {
        install(table.known);
    }
    return table;
}

}  // namespace

const void* dispatch_table() {
    static const PaddedTable table = make_table();
    return &table;
}

}  // namespace yoke::runtime
