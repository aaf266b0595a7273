#pragma once

#include "runtime/core/context.hpp"
#include "runtime/members/sampler_state.hpp"

namespace yoke::runtime {

/// Only a value: kernels keep its bits, and members make samplers of their own from those.
class Sampler final : public Object {
public:
    using ApiHandle = cl_sampler;
    static constexpr ObjectKind kind = ObjectKind::sampler;
    static constexpr cl_int invalid_code = CL_INVALID_SAMPLER;

    Sampler(Context& context, SamplerState state, std::vector<cl_sampler_properties> properties)
        : context_(ref_to(context)), state_(state), properties_(std::move(properties)) {}

    Context& context() const { return *context_; }
    const SamplerState& state() const { return state_; }
    const std::vector<cl_sampler_properties>& properties() const { return properties_; }

private:
    Ref<Context> context_;
    SamplerState state_;
    std::vector<cl_sampler_properties> properties_;
};

}  // namespace yoke::runtime
