#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include "runtime/members/device_profile.hpp"
#include "runtime/members/health.hpp"
#include "runtime/members/lane.hpp"
#include "runtime/members/pending_reads.hpp"
#include "runtime/support/emulation.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/lazy.hpp"
#include "scheduler/auto/estimate.hpp"
#include "scheduler/ids.hpp"

namespace yoke::runtime {

/// The `size_bytes` of a value argument that only a driver has seen.
inline constexpr std::uint64_t unknown_argument_size = ~std::uint64_t{0};

class MemberProgram {
public:
    virtual ~MemberProgram() = default;
    /// Throws ApiError with the reason if the member cannot run the kernel.
    virtual std::unique_ptr<MemberKernel> make_kernel(const compiler::KernelSignature& kernel) = 0;
};

struct MemberOptions {
    scheduler::MemberId id{};
    std::string name;  ///< Unique among the members.
    bool private_memory = false;
    double weight = 1;
    unsigned threads = 0;              ///< Of the CPU engine. Zero for one a core.
    std::uint64_t capacity_bytes = 0;  ///< Zero if the user set no cap.
    Emulation emulation;
    /// The part of the process's cores that an engine's own thread keeps to.
    double cores_from = 0;
    double cores_to = 1;
};

/// How much of its own memory a member may be asked for. Its driver needs some too.
inline std::uint64_t capacity_of(const DeviceProfile& profile, const MemberOptions& options) {
    const std::uint64_t most = profile.global_memory_bytes / 32 * 31;
    return options.capacity_bytes == 0 ? most : std::min(options.capacity_bytes, most);
}

struct MemberCounters {
    std::atomic<std::uint64_t> groups{0};
    std::atomic<std::uint64_t> bytes_in{0};
    std::atomic<std::uint64_t> bytes_out{0};
    std::atomic<std::uint64_t> busy_ns{0};
    std::atomic<std::uint64_t> peak_bytes{0};  ///< Of its own memory.
    scheduler::RateMeter link_rate;
};

/// Application queues beyond this many share lanes.
inline constexpr std::size_t lane_slots = 8;

/// A real device behind the virtual one. It starts on first use and lives as long as the process.
/// Any thread may call it, and failures throw ApiError.
class Member {
public:
    Member(DeviceProfile profile, MemberOptions options)
        : profile_(std::move(profile)), options_(std::move(options)) {
        profile_.peak_rate /= options_.emulation.slow;
    }
    virtual ~Member() = default;

    scheduler::MemberId id() const { return options_.id; }
    std::size_t index() const { return scheduler::index_of(id()); }
    const std::string& name() const { return options_.name; }
    const MemberOptions& options() const { return options_; }
    const DeviceProfile& profile() const { return profile_; }
    MemberCounters& counters() { return counters_; }
    Health& health() { return health_; }
    bool is_lost() const { return health_.is_lost(); }
    PendingReads& pending_reads() { return pending_reads_; }

    /// The lane for application queues of that slot. Only timed lanes' signals know their times,
    /// and those signals cost several times as much.
    Lane& lane(std::size_t slot, bool timed) {
        if (profile_.kernels_must_not_overlap) std::tie(slot, timed) = std::pair(0, true);
        return *lanes_[timed][slot].get([&] { return make_lane(timed); });
    }

    void finish_lanes() {
        for (auto& kind : lanes_) {
            for (auto& lane : kind) {
                if (const auto* made = lane.peek()) (*made)->latest().has_succeeded();
            }
        }
    }

    virtual std::unique_ptr<Lane> make_lane(bool timed) = 0;
    /// For reads and writes that follow nothing, and must not queue behind kernels. Its caller
    /// waits.
    virtual std::unique_ptr<Lane> make_transfer_lane() { return make_lane(false); }

    /// Whether kernels work in place on wrapped host memory.
    virtual bool shares_host_memory() = 0;

    virtual std::unique_ptr<Allocation> allocate(std::uint64_t size_bytes) = 0;

    /// Lends host memory to the member. One with its own memory pins it for as long as the result
    /// lives, and transfers to and from it then run at the link's full speed.
    virtual std::unique_ptr<Allocation> wrap_host(std::byte* data, std::uint64_t size_bytes) = 0;

    /// Whether its kernels can use an image of that type, format and size in that way.
    bool runs_image(const ImageShape& shape, compiler::ImageAccess access) {
        const ImageLimits& limits = profile_.images;
        return limits.allows(shape.type, shape.layout.size) &&
               (access != compiler::ImageAccess::read_write ||
                limits.max_read_write_arguments > 0) &&
               has_image_format(shape, access);
    }

    /// Whether it holds such an image in allocate_image()'s memory, rather than in plain memory.
    bool has_own_layout(const ImageShape& shape) {
        return !profile_.is_engine && runs_image(shape, compiler::ImageAccess::read_only);
    }

    /// Only for an image that has_own_layout().
    virtual std::unique_ptr<Allocation> allocate_image(const ImageShape& shape) = 0;

    /// Plain memory as an image that the member runs, for a kernel argument. It must not outlive
    /// the whole. A launch that writes it may rewrite all its pixels, unless this is the engine.
    virtual std::unique_ptr<Allocation> view_as_image(Allocation& whole, std::uint64_t offset_bytes,
                                                      const ImageShape& shape) = 0;

    /// A failed build's error carries the member's log.
    virtual std::unique_ptr<MemberProgram> build(const std::string& source,
                                                 const std::string& options) = 0;
    /// The same from a binary of its driver's. Not for the CPU engine.
    virtual std::unique_ptr<MemberProgram> load_binary(const std::string& binary,
                                                       const std::string& options) = 0;

    /// Builds source that Yoke's compiler has not seen, and says what the driver tells of it.
    virtual compiler::CompiledProgram describe(const std::string& /*source*/,
                                               const std::string& /*options*/) {
        refuse(CL_BUILD_PROGRAM_FAILURE, "the CPU engine needs Yoke's compiler");
    }

    /// The device's own answer to clGetDeviceInfo; empty if it has none.
    virtual std::vector<std::byte> device_info(cl_device_info name) const = 0;

private:
    virtual bool has_image_format(const ImageShape& shape, compiler::ImageAccess access) = 0;

    DeviceProfile profile_;
    MemberOptions options_;
    MemberCounters counters_;
    Health health_{options_.id, options_.name};
    PendingReads pending_reads_;
    std::array<std::array<Lazy<std::unique_ptr<Lane>>, lane_slots>, 2> lanes_;
};

}  // namespace yoke::runtime
