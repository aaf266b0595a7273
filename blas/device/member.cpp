#include "blas/device/member.hpp"

#include <CL/cl_ext.h>
#include <yoke/variants.h>

#include <algorithm>
#include <bit>

namespace yoke::blas {
namespace {

/// Zero if there is no answer.
template <class Number>
Number number_of(const Member::Query& query, cl_device_info name) {
    Number number = 0;
    return query(name, sizeof number, &number, nullptr) == CL_SUCCESS ? number : 0;
}

}  // namespace

std::string text_of(const Member::Query& query, cl_device_info name) {
    std::size_t size = 0;
    if (query(name, 0, nullptr, &size) != CL_SUCCESS || size == 0) return "";
    std::string text(size, '\0');
    query(name, size, text.data(), nullptr);
    text.resize(std::min(text.find('\0'), size));
    return text;
}

bool has_extension(const Member::Query& query, const std::string& name) {
    return (' ' + text_of(query, CL_DEVICE_EXTENSIONS) + ' ').find(' ' + name + ' ') !=
           std::string::npos;
}

Member::Member(const Query& query, bool is_yokes)
    : is_cpu((number_of<cl_device_type>(query, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0),
      has_double(has_extension(query, "cl_khr_fp64")),
      units(std::max(number_of<cl_uint>(query, CL_DEVICE_MAX_COMPUTE_UNITS), 1U)),
      max_group_items(number_of<std::size_t>(query, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      local_bytes(number_of<cl_ulong>(query, CL_DEVICE_LOCAL_MEM_SIZE)),
      max_buffer_bytes(number_of<cl_ulong>(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
    Index register_bytes = 4 * number_of<cl_uint>(query, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    name = text_of(query, is_yokes ? CL_MEMBER_NAME_YOKE : CL_DEVICE_NAME);
    if (is_yokes) {
        identity = text_of(query, CL_MEMBER_IDENTITY_YOKE);
        is_lead = number_of<cl_bool>(query, CL_MEMBER_IS_LEAD_YOKE) == CL_TRUE;
        is_engine = number_of<cl_uint>(query, CL_MEMBER_KIND_YOKE) == CL_MEMBER_ENGINE_YOKE;
        fixed_weight = number_of<cl_double>(query, CL_MEMBER_FIXED_WEIGHT_YOKE);
        slowdown = number_of<cl_double>(query, CL_MEMBER_SLOWDOWN_YOKE);
        if (is_engine) register_bytes = number_of<cl_uint>(query, CL_MEMBER_VECTOR_BYTES_YOKE);
    } else {
        // The same as Yoke's, so that one tuning table serves both.
        identity = name + ", " + std::to_string(units) + " units";
    }
    vector_bytes = std::bit_floor<std::uint64_t>(std::clamp<Index>(register_bytes, 16, 64));
    if (has_extension(query, "cl_nv_device_attribute_query")) {
        nvidia = 10 * number_of<cl_uint>(query, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                 number_of<cl_uint>(query, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    }
}

Index Member::group_size(Index wanted) const {
    return std::bit_floor<std::uint64_t>(std::max<Index>(std::min(wanted, max_group_items), 1));
}

}  // namespace yoke::blas
