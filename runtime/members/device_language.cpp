#include "runtime/members/device_language.hpp"

namespace yoke::runtime {
namespace {

/// The standard extensions that need nothing from the platform but a member that has them.
constexpr const char* language_extensions[] = {
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_fp64",
    "cl_khr_fp16",
};

void add_images(const DeviceProfile& lead, DeviceLanguage& language) {
    language.features.emplace_back("__opencl_c_images");
    // Yoke stands in for a driver that lacks this one.
    language.extensions.emplace_back("cl_khr_image2d_from_buffer");
    if (lead.has_extension("cl_khr_3d_image_writes")) {
        language.extensions.emplace_back("cl_khr_3d_image_writes");
        language.features.emplace_back("__opencl_c_3d_image_writes");
    }
    if (lead.images.max_read_write_arguments > 0) {
        language.features.emplace_back("__opencl_c_read_write_images");
    }
}

}  // namespace

std::vector<std::string> DeviceLanguage::all_names() const {
    std::vector<std::string> names = extensions;
    names.insert(names.end(), features.begin(), features.end());
    return names;
}

DeviceLanguage language_led_by(const DeviceProfile& lead) {
    DeviceLanguage language;
    if (lead.has_64_bit_integers) language.features.emplace_back("__opencl_c_int64");
    for (const char* extension : language_extensions) {
        if (lead.has_extension(extension)) language.extensions.emplace_back(extension);
    }
    if (lead.has_extension("cl_khr_fp64")) language.features.emplace_back("__opencl_c_fp64");
    if (lead.images.has_images()) add_images(lead, language);
    return language;
}

}  // namespace yoke::runtime
