#include "runtime/members/drivers/quirks.hpp"

#include <climits>
#include <cstdlib>

namespace yoke::runtime {
namespace {

using enum Quirk;

struct QuirkRow {
    std::string_view platform_name;
    Quirk quirk;
    long before_release = LONG_MAX;  ///< The number that the driver's version starts with.
    cl_device_type types = CL_DEVICE_TYPE_ALL;
    bool is_for_remote = false;
};

constexpr std::string_view nvidia = "NVIDIA CUDA";
constexpr std::string_view pocl = "Portable Computing Language";
constexpr std::string_view oclgrind = "Oclgrind";

constexpr QuirkRow quirk_rows[] = {
    {nvidia, needs_short_views},  // Seen in 580.
    {nvidia, fills_only_near},
    {nvidia, needs_no_binary_cache},
    {nvidia, needs_no_self_test},
    {pocl, kernels_must_not_overlap, 7},
    {pocl, lacks_group_waits, 7, CL_DEVICE_TYPE_CPU},
    {pocl, needs_no_binary_cache},
    // Seen in 6.0. The release that a remote device reports is its server's driver's.
    {.platform_name = pocl, .quirk = ignores_host_pitches, .is_for_remote = true},
    {.platform_name = pocl, .quirk = ignores_sub_buffer_offsets, .is_for_remote = true},
    {oclgrind, needs_one_call_at_a_time},  // Seen in 21.10.
    {oclgrind, needs_no_binary_cache},
};

constexpr const char* quirk_names[] = {
    "needs_short_views",        "lacks_group_waits",          "kernels_must_not_overlap",
    "needs_one_call_at_a_time", "needs_no_binary_cache",      "needs_no_self_test",
    "ignores_host_pitches",     "ignores_sub_buffer_offsets", "fills_only_near"};
static_assert(std::size(quirk_names) == static_cast<std::size_t>(count));

/// A row is for a PCI vendor, or for devices with some text in their names.
struct LaneRow {
    cl_uint vendor_id;
    std::string_view name_part;
    unsigned lanes;
};

constexpr LaneRow lane_rows[] = {
    {0x10DE, {}, 128},  // NVIDIA
    {0x8086, {}, 8},    // Intel
    {0, "Adreno", 256},
    {0, "Mali", 16},
};

/// These rows go by the library's name, since they apply before it is opened.
struct StartRow {
    std::string_view name_part;
    unsigned patience;
};

constexpr StartRow start_rows[] = {
    {"libnvidia-opencl", 6},  // Where nothing keeps the GPUs awake, it starts each in turn.
};

}  // namespace

Quirks::Quirks(const DeviceProfile& profile, bool is_remote) {
    const long release = std::strtol(profile.driver_version.c_str(), nullptr, 10);
    for (const QuirkRow& row : quirk_rows) {
        if (profile.platform_name == row.platform_name && release < row.before_release &&
            (profile.type & row.types) != 0 && (is_remote || !row.is_for_remote)) {
            set_.set(static_cast<std::size_t>(row.quirk));
        }
    }
}

std::vector<std::string> Quirks::names() const {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < set_.size(); ++index) {
        if (set_[index]) names.emplace_back(quirk_names[index]);
    }
    return names;
}

unsigned patience_with(std::string_view library) {
    const std::string_view name = library.substr(library.rfind('/') + 1);
    for (const StartRow& row : start_rows) {
        if (name.find(row.name_part) != name.npos) return row.patience;
    }
    return 1;
}

unsigned gpu_lanes_per_compute_unit(const DeviceProfile& profile, cl_uint vendor_id) {
    for (const LaneRow& row : lane_rows) {
        if (row.name_part.empty() ? row.vendor_id == vendor_id
                                  : profile.name.find(row.name_part) != std::string::npos) {
            return row.lanes;
        }
    }
    return 64;
}

}  // namespace yoke::runtime
