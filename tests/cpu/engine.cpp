#include "tests/cpu/engine.hpp"

#include <cstring>
#include <random>

namespace yoke::compiler {

const std::string prelude =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define N ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))\n"
    "#define FLAT(id, size) ((uint)(id(0) + size(0) * (id(1) + size(1) * id(2))))\n"
    "#line 1\n";

std::string kernel_with(const std::string& body) {
    return prelude +
           "kernel void k(global uint* out, global const uint* in) {"
           " const uint l = FLAT(get_local_id, get_local_size);"
           " const uint group = FLAT(get_group_id, get_num_groups), g = group * N + l; " +
           body + "\n}\n";
}

Launch line_of_groups(std::size_t group_count, std::size_t local_size) {
    return {.global_size = {group_count * local_size, 1, 1}, .local_size = {local_size, 1, 1}};
}

Specialisation specialise(const Launch& launch, std::vector<std::string> disabled_passes) {
    const auto& [x, y, z] = launch.local_size;
    return {{x, y, z}, true, true, std::move(disabled_passes)};
}

NativeBuild build_kernel(const std::string& source, const Specialisation& specialisation,
                         const std::string& options) {
    const CompilerClient client(YOKE_COMPILE, {}, {{"cl_khr_fp64", "__opencl_c_images"}});
    const CompiledProgram program = client.build(source, options);
    if (program.outcome != BuildOutcome::built) throw std::invalid_argument(program.log);
    return client.build_native(program.whole_source, program.member_options, "k", specialisation);
}

void run_groups(const NativeKernel& kernel, const Launch& launch, std::vector<void*> arguments) {
    constexpr std::size_t alignment = 128;
    constexpr std::byte dirt{0xa5};
    std::vector<std::byte> memory(kernel.scratch_bytes() + 2 * alignment, dirt);
    void* scratch = memory.data();
    std::size_t room = memory.size();
    std::align(alignment, kernel.scratch_bytes(), scratch, room);
    NativeLaunch native{arguments.data(), static_cast<std::byte*>(scratch)};
    native.dimensions = launch.dimensions;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        native.global_offset[axis] = launch.offset[axis];
        native.group_count[axis] = launch.global_size[axis] / launch.local_size[axis];
    }
    const auto& [width, height, depth] = native.group_count;
    for (std::uint64_t row = 0; row < height * depth; ++row) {
        kernel.run(native, 0, width / 3, row % height, row / height);
        kernel.run(native, width / 3, width, row % height, row / height);
    }
    EXPECT_EQ(std::count(native.scratch + kernel.scratch_bytes(), native.scratch + room, dirt),
              room - kernel.scratch_bytes());
}

Values test_input() {
    Values values(1024);
    std::ranges::generate(values, std::mt19937(1));
    return values;
}

bool Outcome::applied(const std::string& pass) const {
    return std::ranges::any_of(
        remarks, [&](const Remark& remark) { return remark.pass == pass && remark.applied; });
}

Outcome run_body(const std::string& body, const Launch& launch,
                 const Specialisation& specialisation, std::size_t out_count) {
    const NativeBuild build = build_kernel(kernel_with(body), specialisation);
    if (!build.kernel) throw std::runtime_error(build.log);
    Outcome outcome{Values(out_count), build.kernel->remarks()};
    run_groups(*build.kernel, launch, {outcome.out.data(), test_input().data()});
    return outcome;
}

Outcome expect_results(const std::string& body, const Launch& launch,
                       const std::function<std::uint32_t(std::uint32_t)>& expected) {
    Values wanted(launch.global_size[0] * launch.global_size[1] * launch.global_size[2]);
    for (std::uint32_t item = 0; item < wanted.size(); ++item) wanted[item] = expected(item);
    Outcome outcome;
    for (const std::vector<std::string>& disabled : {{}, optional_passes(), {"vectorise"}}) {
        outcome = run_body(body, launch, specialise(launch, disabled), wanted.size());
        EXPECT_EQ(outcome.out, wanted) << "without " << testing::PrintToString(disabled);
    }
    return outcome;
}

}  // namespace yoke::compiler
