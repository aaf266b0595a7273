#include "tests/compiler/window_fixture.hpp"

#include <bit>
#include <cstring>
#include <deque>
#include <random>
#include <set>

#include "tests/cpu/engine.hpp"

namespace yoke::compiler {
namespace {

Bytes bytes_of(std::span<const std::byte> bytes) {
    return {bytes.begin(), bytes.end()};
}

Bytes packed(const WindowedInput& input) {
    const PitchedWindow& window = *input.window;
    if (input.bytes.empty()) return {};
    Bytes allocation(window.rows == 1 ? window.width_bytes : window.allocation_bytes());
    for (std::size_t row = 0; row < window.rows; ++row) {
        std::memcpy(&allocation[row * window.width_bytes],
                    &input.bytes[window.origin + row * window.pitch_bytes], window.width_bytes);
    }
    return allocation;
}

Bytes unpacked(const Bytes& allocation, WindowedInput input) {
    const PitchedWindow& window = *input.window;
    for (std::size_t row = 0; row < window.rows && !allocation.empty(); ++row) {
        std::memcpy(&input.bytes[window.origin + row * window.pitch_bytes],
                    &allocation[row * window.width_bytes], window.width_bytes);
    }
    return input.bytes;
}

Bytes description_of(const WindowedInput& input) {
    const PitchedWindow& window = *input.window;
    if (window.rows == 1) {
        return bytes_of(WindowArgument::linear(window.origin, input.argument_offset).bytes());
    }
    return bytes_of(WindowArgument::pitched(window, input.argument_offset).value().bytes());
}

Bytes share_of(const Launch& launch) {
    ShareArgument share;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        share.first_group[axis] = launch.offset[axis] / launch.local_size[axis];
        share.whole_group_count[axis] =
            share.first_group[axis] + launch.global_size[axis] / launch.local_size[axis];
    }
    return bytes_of(std::as_bytes(std::span(&share, 1)));
}

}  // namespace

WindowedInput int_value(std::int32_t value) {
    return {bytes_of(std::as_bytes(std::span(&value, 1)))};
}

WindowedInput buffer_with(const PitchedWindow& window, std::size_t size_bytes, bool holds_floats) {
    static std::mt19937 random(1);
    std::vector<std::uint32_t> words(size_bytes / 4);
    for (std::uint32_t& word : words) {
        word = holds_floats ? std::bit_cast<std::uint32_t>(static_cast<float>(random() % 16))
                            : random();
    }
    return {bytes_of(std::as_bytes(std::span(words))), window};
}

void WindowTest::run(Device device, const std::string& source, const std::string& options,
                     const std::string& kernel_name, const Launch& launch,
                     std::span<const KernelArgument> arguments) const {
    if (device == Device::engine) {
        std::vector<void*> pointers;
        for (const KernelArgument& argument : arguments) pointers.push_back(argument.bytes.data());
        Specialisation form = specialise(launch);
        form.buffers_are_distinct =
            std::set(pointers.begin(), pointers.end()).size() == pointers.size();
        const NativeBuild build = client().build_native(source, options, kernel_name, form);
        ASSERT_NE(build.kernel, nullptr) << build.log;
        return run_groups(*build.kernel, launch, pointers);
    }
    setenv("OCL_ICD_VENDORS", YOKE_TEST_VENDORS, 1);
    const ReferenceProgram program(source, options,
                                   device == Device::pocl ? "Portable" : "Oclgrind");
    testing::internal::CaptureStderr();
    program.run(kernel_name, launch, arguments);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "Oclgrind reports bad accesses there";
}

void WindowTest::expect_same_on_windows(Device device, const CompiledProgram& program,
                                        const std::string& kernel_name, const Launch& launch,
                                        std::vector<WindowedInput> inputs) const {
    WindowForm form{std::ranges::find(program.kernels, kernel_name, &KernelSignature::name)
                        ->needs_share_argument};
    if (form.takes_share) inputs.push_back({share_of(launch)});
    std::deque<Bytes> whole, windows, descriptions;
    std::vector<KernelArgument> on_whole, on_windows;
    for (const WindowedInput& input : inputs) {
        const std::size_t owner = input.alias_of.value_or(whole.size());
        if (input.window && input.window->rows > 1) form.pitched_arguments.push_back(whole.size());
        whole.push_back(input.bytes);
        windows.push_back(input.window ? packed(input) : input.bytes);
        if (input.window) descriptions.push_back(description_of(input));
        on_whole.push_back(
            {std::span(whole[owner]).subspan(input.argument_offset), input.window.has_value()});
        on_windows.push_back({windows[owner], input.window.has_value()});
    }
    for (Bytes& description : descriptions) on_windows.push_back({description});

    const WindowedKernel kernel = client().window_source(program, kernel_name, form);
    ASSERT_EQ(kernel.refusal, "");
    run(device == Device::pocl ? Device::oclgrind : device,
        form.takes_share ? program.split_source : program.whole_source, program.member_options,
        kernel_name, launch, on_whole);
    run(device, kernel.source, program.member_options, kernel_name, launch, on_windows);
    bool has_changed = false;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (!inputs[index].window) continue;
        has_changed |= whole[index] != inputs[index].bytes;
        const Bytes result = unpacked(windows[index], inputs[index]);
        EXPECT_EQ(std::ranges::mismatch(result, whole[index]).in1 - result.begin(),
                  std::ssize(result))
            << "is the first wrong byte of argument " << index << " of " << kernel_name;
    }
    EXPECT_TRUE(has_changed);
}

}  // namespace yoke::compiler
