#include "runtime/core/kernel.hpp"

#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"
#include "runtime/core/image.hpp"
#include "runtime/core/sampler.hpp"

namespace yoke::runtime::api {
namespace {

using compiler::ArgumentInfo;
using compiler::ArgumentKind;

cl_kernel CL_API_CALL create_kernel(cl_program handle, const char* name,
                                    cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Program& program = resolve<Program>(handle);
        const Ref<Executable> executable = program.executable();
        require(name, CL_INVALID_VALUE, "the kernel's name is null");
        const auto& kernels = executable->compiled().kernels;
        const auto found = std::ranges::find(kernels, name, &compiler::KernelSignature::name);
        require(found != kernels.end(), CL_INVALID_KERNEL_NAME, "the program has no such kernel");
        return publish(
            std::make_shared<Kernel>(program, executable->kernel(found - kernels.begin())));
    });
}

cl_int CL_API_CALL create_all_kernels(cl_program handle, cl_uint capacity, cl_kernel* kernels_out,
                                      cl_uint* count_out) noexcept {
    return guarded([&] {
        Program& program = resolve<Program>(handle);
        const Ref<Executable> executable = program.executable();
        const std::size_t count = executable->compiled().kernels.size();
        if (kernels_out) {
            require(capacity >= count, CL_INVALID_VALUE, "the kernels do not fit");
            std::vector<Ref<Kernel>> kernels;
            for (std::size_t index = 0; index < count; ++index) {
                kernels.push_back(std::make_shared<Kernel>(program, executable->kernel(index)));
            }
            std::ranges::transform(kernels, kernels_out, publish<Kernel>);
        }
        if (count_out) *count_out = static_cast<cl_uint>(count);
    });
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel handle, cl_int* code_out) noexcept {
    return guarded(code_out, [&] { return publish(resolve<Kernel>(handle).clone()); });
}

const ArgumentInfo& argument_of(const Kernel& kernel, cl_uint index) {
    const auto& arguments = kernel.signature().arguments;
    require(index < arguments.size(), CL_INVALID_ARG_INDEX, "the kernel has no such argument");
    return arguments[index];
}

Buffer* buffer_argument(const Kernel& kernel, std::size_t size, const void* value) {
    require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE, "a buffer argument is a cl_mem");
    cl_mem handle = nullptr;
    if (value) std::memcpy(&handle, value, sizeof(cl_mem));
    if (!handle) return nullptr;
    Buffer& buffer = resolve<Buffer>(handle);
    require(&buffer.context() == &kernel.context(), CL_INVALID_MEM_OBJECT,
            "the buffer belongs to another context");
    return &buffer;
}

/// An image or a sampler, which cannot be null.
template <class T>
T& object_argument(const Kernel& kernel, std::size_t size, const void* value) {
    typename T::ApiHandle handle = nullptr;
    require(size == sizeof handle, CL_INVALID_ARG_SIZE, "the size is not that of a handle");
    require(value, CL_INVALID_ARG_VALUE, "the argument's value is null");
    std::memcpy(&handle, value, sizeof handle);
    T& object = resolve<T>(handle);
    require(&object.context() == &kernel.context(), T::invalid_code,
            "the argument belongs to another context");
    return object;
}

/// A typedef's name tells nothing, and suits any image.
bool suits_type(const Image& image, std::string_view type_name) {
    constexpr std::array<std::string_view, image_types.size()> names{
        "image1d_t", "image1d_buffer_t", "image1d_array_t",
        "image2d_t", "image2d_array_t",  "image3d_t"};
    const auto* named = std::ranges::find(names, type_name);
    return named == names.end() || image_types[named - names.begin()] == image.shape().type;
}

Image& image_argument(const Kernel& kernel, const ArgumentInfo& argument, std::size_t size,
                      const void* value) {
    auto& image = object_argument<Image>(kernel, size, value);
    require(suits_type(image, argument.type_name), CL_INVALID_MEM_OBJECT,
            "the image is not of the argument's type");
    const cl_mem_flags forbidden =
        (is_written_image(argument) ? CL_MEM_READ_ONLY : 0) |
        (argument.access != compiler::ImageAccess::write_only ? CL_MEM_WRITE_ONLY : 0);
    require(!(image.flags() & forbidden), CL_INVALID_ARG_VALUE,
            "the image's flags forbid the argument's access");
    return image;
}

cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, std::size_t size,
                                const void* value) noexcept {
    return guarded([&] {
        Kernel& kernel = resolve<Kernel>(handle);
        const ArgumentInfo& argument = argument_of(kernel, index);
        switch (argument.kind) {
            case ArgumentKind::value:
                require(value, CL_INVALID_ARG_VALUE, "the argument's value is null");
                if (argument.size_bytes == unknown_argument_size) kernel.resize_value(index, size);
                require(size == argument.size_bytes || argument.size_bytes == unknown_argument_size,
                        CL_INVALID_ARG_SIZE, "the size is not that of the argument's type");
                return kernel.set_value(index, value);
            case ArgumentKind::global_pointer:
            case ArgumentKind::constant_pointer:
                return kernel.set_buffer(index, buffer_argument(kernel, size, value));
            case ArgumentKind::local_pointer:
                require(!value, CL_INVALID_ARG_VALUE, "a local argument takes no value");
                require(size > 0, CL_INVALID_ARG_SIZE, "a local argument needs a size");
                return kernel.set_local(index, size);
            case ArgumentKind::image:
                return kernel.set_buffer(index, &image_argument(kernel, argument, size, value));
            case ArgumentKind::sampler: {
                const compiler::SamplerBits bits =
                    object_argument<Sampler>(kernel, size, value).state().bits();
                return kernel.set_value(index, &bits);
            }
        }
    });
}

cl_int CL_API_CALL get_kernel_info(cl_kernel handle, cl_kernel_info name, std::size_t capacity,
                                   void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Kernel& kernel = resolve<Kernel>(handle);
        const compiler::KernelSignature& signature = kernel.signature();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_KERNEL_FUNCTION_NAME: return reply.text(signature.name);
            case CL_KERNEL_NUM_ARGS:
                return reply.value<cl_uint>(static_cast<cl_uint>(signature.arguments.size()));
            case CL_KERNEL_REFERENCE_COUNT: return reply.value<cl_uint>(kernel.api_references());
            case CL_KERNEL_CONTEXT: return reply.value<cl_context>(handle_of(kernel.context()));
            case CL_KERNEL_PROGRAM: return reply.value<cl_program>(handle_of(kernel.program()));
            case CL_KERNEL_ATTRIBUTES: return reply.text(signature.attributes);
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL get_work_group_info(cl_kernel handle, cl_device_id device,
                                       cl_kernel_work_group_info name, std::size_t capacity,
                                       void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Kernel& kernel = resolve<Kernel>(handle);
        if (device) check_device(device);
        const KernelLimits& limits = kernel.limits();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_KERNEL_WORK_GROUP_SIZE: return reply.value<std::size_t>(limits.max_group_items);
            case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
                return reply.value<scheduler::Triple>(kernel.signature().required_local_size);
            case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
                return reply.value<std::size_t>(as_warp_width(limits.preferred_multiple));
            case CL_KERNEL_LOCAL_MEM_SIZE:
                return reply.value<cl_ulong>(kernel.local_memory_bytes());
            case CL_KERNEL_PRIVATE_MEM_SIZE:
                return reply.value<cl_ulong>(limits.private_memory_bytes);
            default: InfoReply::unknown();
        }
    });
}

cl_kernel_arg_address_qualifier address_qualifier_of(const ArgumentInfo& argument) {
    switch (argument.kind) {
        case ArgumentKind::global_pointer:
        case ArgumentKind::image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
        case ArgumentKind::constant_pointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
        case ArgumentKind::local_pointer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
        default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

cl_kernel_arg_access_qualifier access_qualifier_of(const ArgumentInfo& argument) {
    switch (argument.access) {
        case compiler::ImageAccess::read_only: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
        case compiler::ImageAccess::write_only: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
        case compiler::ImageAccess::read_write: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
        default: return CL_KERNEL_ARG_ACCESS_NONE;
    }
}

cl_int CL_API_CALL get_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name,
                                     std::size_t capacity, void* value,
                                     std::size_t* size_out) noexcept {
    return guarded([&] {
        const ArgumentInfo& argument = argument_of(resolve<Kernel>(handle), index);
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_KERNEL_ARG_NAME: return reply.text(argument.name);
            case CL_KERNEL_ARG_TYPE_NAME: return reply.text(argument.type_name);
            case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
                return reply.value<cl_kernel_arg_address_qualifier>(address_qualifier_of(argument));
            case CL_KERNEL_ARG_ACCESS_QUALIFIER:
                return reply.value<cl_kernel_arg_access_qualifier>(access_qualifier_of(argument));
            case CL_KERNEL_ARG_TYPE_QUALIFIER:
                return reply.value<cl_kernel_arg_type_qualifier>(
                    (argument.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                    (argument.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                    (argument.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
            default: InfoReply::unknown();
        }
    });
}

}  // namespace

void install_kernel(cl_icd_dispatch& table) {
    table.clCreateKernel = create_kernel;
    table.clCreateKernelsInProgram = create_all_kernels;
    table.clCloneKernel = clone_kernel;
    table.clRetainKernel = retain<Kernel>;
    table.clReleaseKernel = release<Kernel>;
    table.clSetKernelArg = set_argument;
    table.clGetKernelInfo = get_kernel_info;
    table.clGetKernelWorkGroupInfo = get_work_group_info;
    table.clGetKernelArgInfo = get_argument_info;
}

}  // namespace yoke::runtime::api
