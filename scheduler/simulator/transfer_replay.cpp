#include "scheduler/simulator/transfer_replay.hpp"

namespace yoke::scheduler {
namespace {

/// Smaller buffers that are made with contents stay on the host.
constexpr std::uint64_t small_bytes = 64 << 10;
/// For fills and copies on a kind of member that the recorded command did not use.
constexpr double gpu_over_cpu_bandwidth = 25;

double part_of(Range run, const Step::Use& use) {
    return static_cast<double>(run.size()) / static_cast<double>(use.range.size());
}

class TransferReplay {
public:
    TransferReplay(const Step& step, const MachineCosts& recorded, Devices& devices, double start)
        : step_(step),
          use_(step.uses.front()),
          recorded_(recorded),
          devices_(devices),
          costs_(devices.costs()),
          buffer_(devices.buffer(use_)),
          start_(start),
          end_(start) {}

    double run() {
        switch (step_.kind) {
            case Step::Kind::initialise: initialise(); break;
            case Step::Kind::write: write(); break;
            case Step::Kind::read: read(); break;
            case Step::Kind::fill: fill_or_copy(use_); break;
            case Step::Kind::copy: fill_or_copy(step_.uses.back()); break;
            case Step::Kind::map: map(); break;
            case Step::Kind::unmap:
                if (use_.is_written) buffer_.holders.assign(use_.range, MemorySet(MemoryId::host));
                break;
            default: devices_.release(use_);
        }
        return end_;
    }

private:
    /// The recorded time has the program's page faults and caches in it, so it is scaled.
    void carry(const std::map<MemoryId, double>& bytes_by_memory, bool is_inward) {
        const auto all_bytes = static_cast<double>(use_.range.size());
        const auto seconds_on = [](const MachineCosts& machine, MemberId member, double bytes) {
            return bytes / machine.bytes_per_second(member) + machine[member].round_trip_seconds();
        };
        const double scale = step_.seconds / seconds_on(recorded_, step_.member, all_bytes);
        for (const auto& [memory, bytes] : bytes_by_memory) {
            const double seconds = memory < MemoryId::zeros
                                       ? seconds_on(costs_, static_cast<MemberId>(memory), bytes)
                                       : bytes / costs_.host_bytes_per_second();
            const double hand_over = bytes_by_memory.size() > 1 ? wake_seconds : 0;
            end_ = devices_.transfer(memory, is_inward, end_, scale * seconds + hand_over, bytes);
        }
    }

    void initialise() {
        const MemoryId memory =
            use_.size_bytes <= small_bytes ? MemoryId::host : devices_.memory_of(costs_.lead);
        devices_.transfer(memory, true, 0, 0, static_cast<double>(use_.size_bytes));
        buffer_.holders.assign(use_.range, MemorySet(memory));
    }

    void write() {
        if (buffer_.affinity.next_home && use_.range.size() == use_.size_bytes)
            buffer_.last_user.assign(use_.range, *buffer_.affinity.next_home);
        buffer_.affinity.note_copy(use_.range.size());
        std::map<MemoryId, double> bytes;
        buffer_.last_user.for_each(use_.range, [&](Range run, MemberId user) {
            bytes[devices_.memory_of(user)] += static_cast<double>(run.size());
            buffer_.holders.assign(run, MemorySet(devices_.memory_of(user)));
        });
        carry(bytes, true);
    }

    void read() {
        buffer_.affinity.note_copy(use_.range.size());
        std::map<MemoryId, double> bytes;
        buffer_.holders.for_each(use_.range, [&](Range run, MemorySet holders) {
            bytes[holders.nearest()] += static_cast<double>(run.size());
        });
        carry(bytes, false);
    }

    void map() {
        buffer_.affinity.note_map(use_.range.size() * (int{use_.is_read} + int{use_.is_written}));
        if (use_.is_read) end_ = devices_.fetch(use_, Region(use_.range), MemoryId::host, start_);
    }

    /// Each member takes the part that it last used. CPU members take turns, since each uses every
    /// core.
    void fill_or_copy(const Step::Use& target) {
        std::vector<std::pair<Range, MemberId>> parts;
        buffer_.last_user.for_each(
            use_.range, [&](Range run, MemberId user) { parts.emplace_back(run, user); });
        const auto bandwidth = [](const MemberCosts& member) {
            return member.kind == MemberKind::gpu ? gpu_over_cpu_bandwidth : 1;
        };
        double cores_free_at = start_;
        for (const auto& [run, user] : parts) {
            const MemoryId memory = devices_.memory_of(user);
            const bool is_gpu = costs_[user].kind == MemberKind::gpu;
            double time = is_gpu ? start_ : cores_free_at;
            if (&target != &use_) time = devices_.fetch(use_, Region(run), memory, time);
            time = devices_.work(user, time,
                                 step_.seconds * part_of(run, use_) *
                                     bandwidth(recorded_[step_.member]) / bandwidth(costs_[user]));
            if (!is_gpu) cores_free_at = time;
            end_ = std::max(end_, time);

            const std::uint64_t offset =
                std::min(run.begin - use_.range.begin, target.range.size());
            const std::uint64_t begin = target.range.begin + offset;
            const Range written{begin, begin + std::min(run.size(), target.range.end - begin)};
            devices_.buffer(target).holders.assign(written, MemorySet(memory));
            devices_.buffer(target).last_user.assign(written, user);
        }
    }

    const Step& step_;
    const Step::Use& use_;
    const MachineCosts& recorded_;
    Devices& devices_;
    const MachineCosts& costs_;
    Devices::Buffer& buffer_;
    double start_;
    double end_;
};

}  // namespace

double replay_transfer(const Step& step, const MachineCosts& recorded, Devices& devices,
                       double start) {
    if (step.kind == Step::Kind::marker || step.uses.empty()) return start;
    return TransferReplay(step, recorded, devices, start).run();
}

}  // namespace yoke::scheduler
