#pragma once

#include <optional>

#include "tests/compiler/compiler_fixture.hpp"
#include "tests/compiler/reference_device.hpp"

namespace yoke::compiler {

using Bytes = std::vector<std::byte>;

enum class Device : std::uint8_t { pocl, oclgrind, engine };

/// A value, or a buffer and the window of it that the kernel is given.
struct WindowedInput {
    Bytes bytes;
    /// With one row it is linear. With no bytes in the buffer the pointer is null.
    std::optional<PitchedWindow> window;
    std::uint64_t argument_offset = 0;
    /// An earlier argument whose buffer and window this one shares.
    std::optional<std::size_t> alias_of;
};

WindowedInput int_value(std::int32_t value);

/// A buffer of seeded bytes, which as floats are small whole numbers if `holds_floats`.
WindowedInput buffer_with(const PitchedWindow& window, std::size_t size_bytes,
                          bool holds_floats = false);

class WindowTest : public CompilerTest {
protected:
    /// Runs a kernel on whole buffers and then on their windows. It must change them, and both
    /// times alike. One that takes a share is run as the groups from `launch.offset` on.
    void expect_same_on_windows(Device device, const CompiledProgram& program,
                                const std::string& kernel_name, const Launch& launch,
                                std::vector<WindowedInput> inputs) const;

    void run(Device device, const std::string& source, const std::string& options,
             const std::string& kernel_name, const Launch& launch,
             std::span<const KernelArgument> arguments) const;
};

}  // namespace yoke::compiler
