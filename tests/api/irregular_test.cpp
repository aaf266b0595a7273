// Generated scatters, atomics, aliases and strides must agree with the host, however they are
// split.

#include "tests/api/fresh_process.hpp"
#include "tests/api/irregular_generator.hpp"

namespace yoke::api_test::irregular {
namespace {

constexpr size_t kernels_per_layout = 5;
constexpr size_t launches_per_layout = 60;
constexpr size_t pointer_bytes = zone_bytes * zones_in_pointer;

enum class Layout : std::uint8_t { buffers, sub_buffers, one_buffer };
constexpr Layout layouts[] = {Layout::buffers, Layout::sub_buffers, Layout::one_buffer};

/// The zones on the device.
class Memory {
public:
    Memory(Layout layout, const Bytes& first) : whole_(buffer_of(first)) {
        for (size_t at = 0; layout != Layout::one_buffer && at < memory_bytes;
             at += pointer_bytes) {
            parts_.push_back(
                layout == Layout::sub_buffers
                    ? make_sub_buffer(whole_, at, pointer_bytes)
                    : buffer_of(Bytes(first.data() + at, first.data() + at + pointer_bytes)));
        }
    }

    const Buffer& pointer(size_t index) const { return parts_.empty() ? whole_ : parts_[index]; }

    Bytes read(cl_command_queue queue) const {
        if (parts_.empty()) return contents<cl_uchar>(queue, whole_);
        Bytes all;
        for (const Buffer& part : parts_)
            std::ranges::copy(contents<cl_uchar>(queue, part), std::back_inserter(all));
        return all;
    }

private:
    Buffer whole_;
    std::vector<Buffer> parts_;
};

void run_layout(Layout layout, std::mt19937& random) {
    std::vector<GeneratedKernel> kernels;
    std::string source;
    for (size_t number = 0; number < kernels_per_layout; ++number) {
        const std::string name =
            "k" + std::to_string(static_cast<int>(layout)) + std::to_string(number);
        source += kernels.emplace_back(generate_kernel(name, layout == Layout::one_buffer, random))
                      .source;
    }
    const Program program = build(source);
    const Queue queue = make_queue();
    Bytes expected = random_bytes(memory_bytes, random());
    const Memory memory(layout, expected);

    Words order = sequence(items);
    const Buffer order_on_device = buffer_of(order);
    std::string story = source;
    for (size_t step = 1; step <= launches_per_layout; ++step) {
        // A sorted order gives shares narrow ranges, which the next must not inherit.
        if (random() % 2) std::ranges::shuffle(order, random);
        if (random() % 4 == 0) std::ranges::sort(order);
        check(clEnqueueWriteBuffer(queue, order_on_device, CL_TRUE, 0, items * sizeof(cl_uint),
                                   order.data(), 0, nullptr, nullptr));
        const GeneratedKernel& generated = kernels[step % kernels.size()];
        const cl_uint wanted = std::array{0, 1, 1, 5}[random() % 4];
        for (size_t item = 0; item < items; ++item) {
            for (const auto& statement : generated.statements)
                statement(expected.data(), order, wanted, item);
        }
        const Kernel kernel = create(clCreateKernel, program, generated.name.c_str());
        set_arguments(kernel, memory.pointer(0), memory.pointer(1), memory.pointer(2),
                      order_on_device, wanted);
        launch(queue, kernel, items);
        story += generated.name + '(' + std::to_string(wanted) + ") ";
        if (step % 3 == 0) {
            ASSERT_TRUE(same_bytes(memory.read(queue), expected)) << story;
        }
    }
}

/// Pass --gtest_random_seed=N for other kernels.
TEST(IrregularKernels, GiveTheHostsAnswersAndMostLaunchesSplit) {
    const auto kernels = kernel_statistics_of([] {
        std::mt19937 random(GTEST_FLAG_GET(random_seed));
        for (const Layout layout : layouts) ASSERT_NO_FATAL_FAILURE(run_layout(layout, random));
    });
    size_t split_launches = 0;
    std::string reasons;
    for (const KernelStatistics& kernel : kernels) {
        split_launches += kernel.split_launches;
        reasons += kernel.name + " split " + std::to_string(kernel.split_launches) + " times. " +
                   kernel.whole_reason + "\n";
    }
    RecordProperty("splits", reasons);
    EXPECT_EQ(kernels.size(), std::size(layouts) * kernels_per_layout);
    if (must_split()) {
        EXPECT_GT(split_launches, std::size(layouts) * launches_per_layout / 3) << reasons;
    }
}

}  // namespace
}  // namespace yoke::api_test::irregular
