#include "scheduler/auto/kernel_speeds.hpp"

#include <cmath>
#include <utility>

namespace yoke::scheduler {
namespace {

/// Clocks tick, and a time of zero would make a member infinitely fast.
constexpr double least_seconds = 50e-9;
/// A member with less than this part of the fastest one's speed is more risk than help.
constexpr double least_useful_speed = 0.03;
/// What one more member adds to a split, beside its launch.
constexpr double member_seconds = 10e-6;
/// Company speeds no member up. If it seems to by more than this, the work has changed.
constexpr double change_of_work = 1.25;

/// Factors by which a new share's time may miss: as noise, and before it is believed at once.
constexpr double small_surprise = 1.2;
constexpr double gross_surprise = 3;

/// One member's pieces together.
struct Total {
    double seconds = 0;
    double work = 0;
    double from = 1;
    double to = 0;
    std::size_t count = 0;
};

Total total_of(MemberId member, const LaunchTiming& timing, const WorkCurve& curve) {
    Total total;
    for (const PieceTiming& piece : timing.pieces) {
        if (piece.member != member) continue;
        total = {total.seconds + std::max(piece.seconds, least_seconds),
                 total.work + curve.work_in(piece.from, piece.to), std::min(total.from, piece.from),
                 std::max(total.to, piece.to), total.count + 1};
    }
    return total;
}

/// First touches usually cost a small part of the most that they can.
bool is_mostly_warm(const LaunchTiming& timing, double seconds) {
    return timing.cold_seconds < 2 * seconds;
}

}  // namespace

PieceTiming piece_timing(const Share& share, const GroupBox& all_groups, std::size_t axis) {
    const auto slabs = static_cast<double>(all_groups.size()[axis]);
    return {share.member, static_cast<double>(share.groups.begin[axis]) / slabs,
            static_cast<double>(share.groups.end[axis]) / slabs};
}

KernelSpeeds::KernelSpeeds(const MachineCosts& machine, LaunchSize size)
    : machine_(machine), item_bytes_(size.buffer_bytes / size.work_items) {
    for (const MemberCosts& member : machine.members) members_.push_back({member.rate_for(size)});
}

bool KernelSpeeds::has_run_on(MemberId member) const {
    return of(member).alone.is_known() || of(member).in_company.is_known();
}

double KernelSpeeds::by_data_sheet(MemberId member) const {
    MemberId known = machine_.lead;
    for (std::size_t index = 0; index < members_.size() && !has_run_on(known); ++index)
        known = static_cast<MemberId>(index);
    const OnMember& reference = of(known);
    const Estimate& time = reference.alone.is_known() ? reference.alone : reference.in_company;
    const double by_arithmetic = reference.rated / rated(member);
    if (!time.is_known()) return by_arithmetic / reference.rated;
    if (machine_[known].kind != MemberKind::gpu || machine_[member].kind == MemberKind::gpu)
        return time.value() * by_arithmetic;
    // A CPU is less far behind a GPU in the time that a few passes over the buffers explain.
    constexpr double passes = 3;
    const double bandwidth = machine_[known].memory_bytes_per_second();
    const double by_memory =
        std::min(bandwidth / machine_[member].memory_bytes_per_second(), by_arithmetic);
    const double memory_seconds = std::min(time.value(), passes * item_bytes_ / bandwidth);
    return memory_seconds * by_memory + (time.value() - memory_seconds) * by_arithmetic;
}

double KernelSpeeds::copy_bytes_per_second(MemberId member) const {
    const Estimate& seconds = of(member).copy_seconds;
    return seconds.is_known() ? 1 / seconds.value() : machine_.bytes_per_second(member);
}

void KernelSpeeds::observe(const TimedCopies& copies) {
    if (copies.bytes > 0 && copies.seconds > 0)
        of(copies.member).copy_seconds.add(copies.seconds / copies.bytes);
}

double KernelSpeeds::alone(MemberId member) const {
    const Estimate& time = of(member).alone.is_known() ? of(member).alone : of(member).in_company;
    return time.is_known() ? time.value() : by_data_sheet(member);
}

double KernelSpeeds::in_company(MemberId member) const {
    return has_run_in_company(member) ? of(member).in_company.value() : alone(member);
}

double KernelSpeeds::in_company(const Partition& partition) const {
    double slowest = 0;
    double from = 0;
    for (const auto& [member, part] : partition) {
        slowest = std::max(slowest, in_company(member, from, from + part));
        from += part;
    }
    return slowest;
}

Partition KernelSpeeds::balanced(double work_items, MemberMask excluded) const {
    Partition rates;
    for (std::size_t index = 0; index < members_.size(); ++index) {
        const auto member = static_cast<MemberId>(index);
        if (!excluded[index]) rates.push_back({member, 1 / in_company(member)});
    }
    std::ranges::stable_sort(rates, std::greater{}, &MemberWeight::weight);
    double total = 0;
    std::size_t count = 0;
    for (const auto& [member, rate] : rates) {
        const double cost = machine_[member].launch_seconds() + member_seconds;
        const bool repays = !is_known_ || work_items / total - work_items / (total + rate) > cost;
        if (count >= 2 && (!repays || rate < least_useful_speed * rates.front().weight)) break;
        total += rate;
        ++count;
    }
    rates.resize(count);
    std::ranges::sort(rates, {}, [this](const MemberWeight& part) {
        return std::pair(part.member != machine_.lead, part.member);
    });

    double work = 0;
    double from = 0;
    for (auto& [member, weight] : rates) {
        work += weight / total;
        const double to = curve_.position_after(work);
        weight = std::max(to - from, 1e-9);
        from = to;
    }
    return rates;
}

void KernelSpeeds::turn_to(std::size_t axis) {
    if (std::exchange(axis_, axis) != axis) curve_ = {};
}

void KernelSpeeds::forget_company() {
    // What is left must still say how long the kernel takes.
    if (!of(machine_.lead).alone.is_known())
        of(machine_.lead).alone = Estimate(alone(machine_.lead));
    for (OnMember& member : members_) {
        member.in_company = {};
        member.from = member.to = 0;
    }
    overhead_ = {};
    is_sure_of_company_ = false;
}

void KernelSpeeds::observe(const LaunchTiming& timing) {
    const auto is_first_members = [&](const PieceTiming& piece) {
        return piece.member == timing.pieces.front().member;
    };
    if (timing.pieces.size() > 1) turn_to(timing.axis);
    if (std::ranges::all_of(timing.pieces, is_first_members)) {
        observe_alone(timing);
    } else {
        observe_company(timing);
    }
    double seconds = 0;
    for (const PieceTiming& piece : timing.pieces) seconds += piece.seconds;
    is_trusted_ |= is_known_ || is_mostly_warm(timing, seconds);
    is_known_ = true;
}

/// A cold run is taken to have gone as expected, so far as first touches can explain the rest. That
/// is not done twice running, or a program that launches once would never learn better.
double KernelSpeeds::warm_seconds(MemberId member, double seconds, double expected,
                                  double cold_seconds) {
    bool& was_excused = of(member).was_excused;
    const double warm =
        was_excused
            ? seconds
            : std::clamp(expected, std::max(seconds - cold_seconds, least_seconds), seconds);
    was_excused = warm < 0.8 * seconds;
    return warm;
}

void KernelSpeeds::observe_alone(const LaunchTiming& timing) {
    const MemberId member = timing.pieces.front().member;
    const double seconds = total_of(member, timing, curve_).seconds;
    const double expected = is_known_ ? alone(member) * timing.work_items : seconds;
    of(member).alone.add(warm_seconds(member, seconds, expected, timing.cold_seconds) /
                         timing.work_items);
    if (const double growth = alone(member) / in_company(member); growth > change_of_work) {
        for (OnMember& each : members_) each.in_company.scale(growth);
    }
    if (timing.pieces.size() == 1 || !is_mostly_warm(timing, seconds)) return;

    std::vector<WorkCurve::Correction> corrections;
    corrections.reserve(timing.pieces.size());
    for (const auto& [same_member, from, to, piece_seconds] : timing.pieces)
        corrections.push_back({from, to, piece_seconds / seconds / curve_.work_in(from, to)});
    curve_.correct(corrections);
}

/// A share that takes longer than expected may have a slow member or heavy groups. This is the part
/// of the surprise that is put down to the groups.
double KernelSpeeds::trust_in(MemberId member) const {
    if (of(member).alone.is_known() || machine_[member].kind == machine_[machine_.lead].kind)
        return 0.85;
    return has_run_in_company(member) ? 0.5 : 0;
}

void KernelSpeeds::observe_member(MemberId member, double expected, const LaunchTiming& timing,
                                  std::vector<WorkCurve::Correction>& corrections) {
    OnMember& own = of(member);
    const Total total = total_of(member, timing, curve_);
    const double items = total.work * timing.work_items;
    double seconds = warm_seconds(member, total.seconds, expected * items, timing.cold_seconds);
    const double shift = std::abs(total.from - own.from) + std::abs(total.to - own.to);
    const bool is_same_share = total.count == 1 && shift <= 0.02 * (own.to - own.from);
    const double first_seconds = std::exchange(own.first_in_share, 0) * timing.work_items;
    const auto is_within = [&](double factor) {
        return seconds < factor * expected * items && factor * seconds > expected * items;
    };
    own.from = total.from;
    own.to = total.to;
    if (!own.in_company.is_known()) own.in_company = Estimate(expected);
    if (total.count == 1 && !is_same_share && is_within(gross_surprise)) {
        // A stall would stay in the curve for good, so a new share gets a second run.
        own.first_in_share = seconds / timing.work_items;
        return;
    }
    if (is_same_share && first_seconds > 0) seconds = std::min(seconds, first_seconds);
    if (is_same_share && (first_seconds == 0 || is_within(small_surprise)))
        return own.in_company.add(seconds / items);

    const double pace = expected * std::pow(seconds / items / expected, 1 - trust_in(member));
    for (const PieceTiming& piece : timing.pieces) {
        if (piece.member != member) continue;
        const double planned = pace * timing.work_items * curve_.work_in(piece.from, piece.to);
        const double warm = std::max(piece.seconds, least_seconds) * seconds / total.seconds;
        corrections.push_back({piece.from, piece.to, warm / planned});
    }
    own.in_company = Estimate(pace);
}

void KernelSpeeds::observe_company(const LaunchTiming& timing) {
    // Taken first, since what is learnt of one member changes the guess for another.
    Partition expected;
    double seconds = 0;
    double expected_seconds = 0;
    for (const auto& [member, from, to, piece_seconds] : timing.pieces) {
        if (std::ranges::count(expected, member, &MemberWeight::member) == 0)
            expected.push_back({member, in_company(member)});
        seconds += std::max(piece_seconds, least_seconds);
        expected_seconds += in_company(member, from, to) * timing.work_items;
    }
    std::vector<WorkCurve::Correction> corrections;
    for (const auto& [member, pace] : expected)
        observe_member(member, is_known_ ? pace : pace * seconds / expected_seconds, timing,
                       corrections);
    const double total_work = corrections.empty() ? 1 : curve_.correct(corrections);
    for (OnMember& member : members_) member.in_company.scale(total_work);
    double shrinkage = 0;
    for (const MemberWeight& part : expected) {
        if (of(part.member).alone.is_known())
            shrinkage = std::max(shrinkage, in_company(part.member) / alone(part.member));
    }
    if (shrinkage > 0 && shrinkage < 1 / change_of_work) {
        for (OnMember& member : members_) member.alone.scale(shrinkage);
    }
    is_sure_of_company_ |= timing.cold_seconds < seconds / 5;
    if (timing.overhead_seconds && timing.cold_seconds == 0)
        overhead_.add(std::max(*timing.overhead_seconds, least_seconds));
}

SpeedLessons KernelSpeeds::lessons() const {
    SpeedLessons lessons{{}, curve_.points(), overhead_.value(), axis_, is_trusted_};
    for (const OnMember& own : members_)
        lessons.members.push_back({own.alone.value(), own.in_company.value(), own.from, own.to,
                                   own.was_excused, own.copy_seconds.value()});
    return lessons;
}

void KernelSpeeds::recall(const SpeedLessons& lessons) {
    for (std::size_t index = 0; index < members_.size(); ++index) {
        const auto& [alone, in_company, from, to, was_excused, copy_seconds] =
            lessons.members[index];
        members_[index] = {
            members_[index].rated, Estimate(alone), Estimate(in_company), from, to, was_excused};
        members_[index].copy_seconds = Estimate(copy_seconds);
        is_known_ |= has_run_on(static_cast<MemberId>(index));
    }
    curve_ = WorkCurve(lessons.curve);
    overhead_ = Estimate(lessons.overhead_seconds);
    axis_ = lessons.axis;
    is_trusted_ = is_known_ && lessons.is_trusted;
}

}  // namespace yoke::scheduler
