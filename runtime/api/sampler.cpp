#include "runtime/core/sampler.hpp"

#include <set>

#include "runtime/api/info.hpp"
#include "runtime/api/memory_object.hpp"

namespace yoke::runtime::api {
namespace {

/// `value` is as wide as a property's, so that no stray high bits pass for a valid mode.
void set_property(SamplerState& state, cl_sampler_properties name, cl_sampler_properties value) {
    const auto within = [value](cl_uint first, cl_uint last) {
        require(value >= first && value <= last, CL_INVALID_VALUE, "a sampler has no such mode");
        return static_cast<cl_uint>(value);
    };
    switch (name) {
        case CL_SAMPLER_NORMALIZED_COORDS: state.is_normalised = within(CL_FALSE, CL_TRUE); break;
        case CL_SAMPLER_ADDRESSING_MODE:
            state.addressing = within(CL_ADDRESS_NONE, CL_ADDRESS_MIRRORED_REPEAT);
            break;
        case CL_SAMPLER_FILTER_MODE:
            state.filter = within(CL_FILTER_NEAREST, CL_FILTER_LINEAR);
            break;
        default: refuse(CL_INVALID_VALUE, "a sampler has no such property");
    }
}

cl_sampler CL_API_CALL create_sampler(cl_context context_handle, cl_bool is_normalised,
                                      cl_addressing_mode addressing, cl_filter_mode filter,
                                      cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        check_has_images(context);
        SamplerState state;
        set_property(state, CL_SAMPLER_NORMALIZED_COORDS, is_normalised != CL_FALSE);
        set_property(state, CL_SAMPLER_ADDRESSING_MODE, addressing);
        set_property(state, CL_SAMPLER_FILTER_MODE, filter);
        return publish(
            std::make_shared<Sampler>(context, state, std::vector<cl_sampler_properties>()));
    });
}

cl_sampler CL_API_CALL create_sampler_with_properties(cl_context context_handle,
                                                      const cl_sampler_properties* properties,
                                                      cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        check_has_images(context);
        SamplerState state;
        std::set<cl_sampler_properties> seen;
        const cl_sampler_properties* next = properties;
        for (; next && *next != 0; next += 2) {
            require(seen.insert(*next).second, CL_INVALID_VALUE, "a property is given twice");
            set_property(state, next[0], next[1]);
        }
        return publish(std::make_shared<Sampler>(context, state,
                                                 std::vector(properties, next ? next + 1 : next)));
    });
}

cl_int CL_API_CALL get_sampler_info(cl_sampler handle, cl_sampler_info name, std::size_t capacity,
                                    void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Sampler& sampler = resolve<Sampler>(handle);
        const SamplerState& state = sampler.state();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_SAMPLER_REFERENCE_COUNT: return reply.value<cl_uint>(sampler.api_references());
            case CL_SAMPLER_CONTEXT: return reply.value<cl_context>(handle_of(sampler.context()));
            case CL_SAMPLER_NORMALIZED_COORDS: return reply.value<cl_bool>(state.is_normalised);
            case CL_SAMPLER_ADDRESSING_MODE:
                return reply.value<cl_addressing_mode>(state.addressing);
            case CL_SAMPLER_FILTER_MODE: return reply.value<cl_filter_mode>(state.filter);
            case CL_SAMPLER_PROPERTIES: return reply.list(sampler.properties());
            default: InfoReply::unknown();
        }
    });
}

}  // namespace

void install_sampler(cl_icd_dispatch& table) {
    table.clCreateSampler = create_sampler;
    table.clCreateSamplerWithProperties = create_sampler_with_properties;
    table.clRetainSampler = retain<Sampler>;
    table.clReleaseSampler = release<Sampler>;
    table.clGetSamplerInfo = get_sampler_info;
}

}  // namespace yoke::runtime::api
