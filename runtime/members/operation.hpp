#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <variant>

#include "compiler/native/native_kernel.hpp"
#include "compiler/summary/program.hpp"
#include "runtime/members/image_shape.hpp"
#include "runtime/members/pixel_format.hpp"
#include "scheduler/block.hpp"
#include "scheduler/launch_shape.hpp"

namespace yoke::runtime {

/// Memory that one member's operations can use. It may be destroyed while they are in flight.
class Allocation {
public:
    virtual ~Allocation() = default;

    /// A part of this allocation, for a kernel argument. It must not outlive the whole.
    virtual std::unique_ptr<Allocation> view(scheduler::Range range) = 0;

    /// The offset by which operations know its first byte. Views and kernels count from that byte.
    std::uint64_t origin() const { return origin_; }
    void set_origin(std::uint64_t origin) { origin_ = origin; }

    /// Never reused, unlike an address.
    std::uint64_t serial() const { return serial_; }

    /// Null unless a kernel can take this as an image. Operations still address it by the bytes of
    /// its layout, but only in whole pixels, and may leave out the gaps.
    const ImageShape* image() const { return image_.get(); }

protected:
    void set_image(const ImageShape& shape) { image_ = std::make_unique<ImageShape>(shape); }

private:
    std::unique_ptr<const ImageShape> image_;
    std::uint64_t origin_ = 0;
    inline static std::atomic<std::uint64_t> next_serial_{1};
    std::uint64_t serial_ = next_serial_.fetch_add(1, std::memory_order_relaxed);
};

struct KernelLimits {
    std::uint64_t max_group_items = 1;
    std::uint64_t preferred_multiple = 1;
    std::uint64_t local_memory_bytes = 0;  ///< Without that of its arguments.
    std::uint64_t private_memory_bytes = 0;
};

/// How far the code for one form of launch has come.
enum class Preparation : std::uint8_t { claimed, under_way, ready, failed };

/// A kernel as one member built it. Any thread may launch it.
class MemberKernel {
public:
    virtual ~MemberKernel() = default;
    virtual const KernelLimits& limits() const = 0;

    /// Why no launch of it will run, if that is known.
    virtual std::string_view defect() const { return {}; }

    /// Whether it needs code of its own for each form of launch.
    virtual bool is_specialised() const { return false; }

    /// Never blocks. One caller only is told `claimed`, and should have prepare() called.
    virtual Preparation claim_preparation(const compiler::Specialisation&) {
        return Preparation::ready;
    }

    /// May take seconds. Returns why there is no code for that form, or nothing.
    virtual std::string_view prepare(const compiler::Specialisation&) { return {}; }
};

/// One of the first three is set, or none for a null pointer.
struct BoundArgument {
    std::span<const std::byte> value;
    Allocation* memory = nullptr;
    std::uint64_t local_bytes = 0;
    bool is_sampler = false;
    bool is_written_image = false;
};

/// A box of an image's pixels, and the colour to give them.
struct PixelFill {
    scheduler::Extent extent;
    scheduler::Layout layout;
    PixelFormat format;
    Colour colour{};
};

namespace operation {

struct Launch {
    MemberKernel& kernel;
    std::span<const BoundArgument> arguments;
    scheduler::LaunchShape shape;
    bool member_picks_local_size = false;
    bool takes_images = false;
    /// For a specialised kernel, which must have been prepared for it.
    const compiler::Specialisation* form = nullptr;
    /// For the CPU engine, which can run `shape` as a part of this launch, from unchanged code.
    const scheduler::LaunchShape* whole = nullptr;
    bool leaves_a_core = false;
};

/// The block's other end is `host`. A blocking transfer has ended when it has been submitted.
struct Write {
    Allocation& target;
    scheduler::Block block;
    const std::byte* host = nullptr;
    bool blocking = false;
};

struct Read {
    Allocation& source;
    scheduler::Block block;
    std::byte* host = nullptr;
    bool blocking = false;
};

/// The block's other end is `target`. Between two images, it is part of one box of pixels in both.
struct Copy {
    Allocation& source;
    Allocation& target;
    scheduler::Block block;
};

/// An image takes only zeros.
struct Fill {
    Allocation& target;
    scheduler::Range range;
    std::span<const std::byte> pattern;
};

struct FillPixels {
    Allocation& target;
    const PixelFill& pixels;
};

struct Marker {};

}  // namespace operation

using Operation =
    std::variant<operation::Launch, operation::Write, operation::Read, operation::Copy,
                 operation::Fill, operation::FillPixels, operation::Marker>;

inline bool is_blocking(const Operation& operation) {
    if (const auto* write = std::get_if<operation::Write>(&operation)) return write->blocking;
    if (const auto* read = std::get_if<operation::Read>(&operation)) return read->blocking;
    return false;
}

}  // namespace yoke::runtime
