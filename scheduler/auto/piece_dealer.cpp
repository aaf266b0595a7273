#include "scheduler/auto/piece_dealer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace yoke::scheduler {
namespace {

/// A piece is at most this part of what the member is still due, so that a wrong guess can be made
/// up for.
constexpr double part_of_due = 1.0 / 4;
constexpr double first_part_of_due = 1.0 / 16;
/// Handing a piece over takes some tens of microseconds.
constexpr double least_piece_seconds = 400e-6;
/// Of a member's whole due.
constexpr double least_part = 0.015;
/// With nobody to balance against, equal pieces hide moves best.
constexpr double part_alone = 1.0 / 12;
/// Groups may grow heavier, so a piece says little about one that is much larger.
constexpr double growth = 2;
constexpr double growth_while_short = 8;

}  // namespace

PieceDealer::PieceDealer(PiecePlan plan)
    : plan_(std::move(plan)), knows_times_(!plan_.is_scouting) {
    std::vector<MemberWeight> parts;
    parts.reserve(plan_.hands.size());
    for (const PiecePlan::Hand& hand : plan_.hands) parts.push_back({hand.member, hand.part});
    const std::vector<Range> stretches = divide_by_weight(plan_.slabs, parts);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const PiecePlan::Hand& hand = plan_.hands[index];
        hands_.push_back({hand.member, stretches[index], index > 0 && index + 1 == parts.size(),
                          hand.least_slabs, 1 / hand.seconds, 1 / hand.seconds});
    }
    hands_.front().has_joined = true;
}

PieceDealer::Hand& PieceDealer::hand_of(MemberId member) {
    return *std::ranges::find(hands_, member, &Hand::member);
}

void PieceDealer::leave(MemberId member) {
    hand_of(member).has_left = true;
}

double PieceDealer::work_in(Range slabs) const {
    const auto all = static_cast<double>(plan_.slabs);
    return plan_.curve.work_in(static_cast<double>(slabs.begin) / all,
                               static_cast<double>(slabs.end) / all);
}

double PieceDealer::work_left() const {
    double work = 0;
    for (const Hand& hand : hands_) work += work_in(hand.own);
    return work;
}

bool PieceDealer::wants_help() const {
    return knows_times_ && work_left() / hands_.front().rate > plan_.least_seconds_for_help;
}

/// A member that seems quick or slow may only have had light or heavy groups. So both its planned
/// and its measured rate must agree that it is due much, or that it should stop.
double PieceDealer::wanted_work(const Hand& hand) const {
    double all_work = work_left();
    double all_rates = 0;
    double all_planned_rates = 0;
    for (const Hand& other : hands_) {
        all_work += other.running_work;
        all_rates += other.has_left ? 0 : other.rate;
        all_planned_rates += other.has_left ? 0 : other.planned_rate;
    }
    const double part = std::min(hand.rate / all_rates, hand.planned_rate / all_planned_rates);
    const double due = all_work * part - hand.running_work;
    if (hand.last_work == 0) return due * first_part_of_due;

    const double least =
        std::min(least_piece_seconds * hand.rate, growth_while_short * hand.last_work);
    if (part >= 1) return std::max(least, part_alone);
    return std::max(
        {std::min(due * part_of_due, growth * hand.last_work), least, least_part * part});
}

Range PieceDealer::piece_of(const Hand& owner, bool from_back, double work,
                            std::uint64_t least) const {
    const auto all = static_cast<double>(plan_.slabs);
    const auto start = static_cast<double>(from_back ? owner.own.end : owner.own.begin);
    const double work_at_end = plan_.curve.work_before(start / all) + (from_back ? -work : work);
    const double slabs = std::abs(plan_.curve.position_after(work_at_end) * all - start);
    std::uint64_t size = std::max(static_cast<std::uint64_t>(std::round(slabs)), least);
    // A crumb is not worth a piece of its own.
    if (size + size / 4 >= owner.own.size()) size = owner.own.size();
    return from_back ? Range{owner.own.end - size, owner.own.end}
                     : Range{owner.own.begin, owner.own.begin + size};
}

bool PieceDealer::others_would_end_sooner(const Hand& hand, double work, double Hand::*rate) const {
    double their_work = work_left();
    double their_rate = 0;
    for (const Hand& other : hands_) {
        if (&other == &hand || !other.has_joined || other.has_left) continue;
        their_work += other.running_work;
        their_rate += other.*rate;
    }
    return their_rate > 0 && their_work / their_rate < (hand.running_work + work) / hand.*rate;
}

Range PieceDealer::deal(MemberId member) {
    Hand& hand = hand_of(member);
    // A second piece waits behind the first, so that the member never idles.
    const bool is_guess = !hand.is_measured && (plan_.is_scouting || hands_.size() > 1);
    if (hand.running >= (is_guess ? 1 : 2)) return {};

    const auto seconds_left = [this](const Hand& one) { return work_in(one.own) / one.rate; };
    Hand& owner = hand.own.empty() ? *std::ranges::max_element(hands_, {}, seconds_left) : hand;
    if (owner.own.empty()) return {};
    const bool from_back = owner.goes_backwards == (&owner == &hand);
    const Range piece = piece_of(owner, from_back, wanted_work(hand), hand.least_slabs);
    const double work = work_in(piece);
    if (others_would_end_sooner(hand, work, &Hand::rate) &&
        (hand.running > 0 || others_would_end_sooner(hand, work, &Hand::planned_rate))) {
        return {};
    }

    owner.own = from_back ? Range{owner.own.begin, piece.begin} : Range{piece.end, owner.own.end};
    hand.running_work += work;
    hand.last_work = work;
    ++hand.running;
    return piece;
}

void PieceDealer::observe(MemberId member, Range piece, double seconds) {
    Hand& hand = hand_of(member);
    const double work = work_in(piece);
    const double rate = work / std::max(seconds, 1e-7);
    hand.running_work = --hand.running == 0 ? 0 : hand.running_work - work;
    if (!std::exchange(knows_times_, true)) {
        const double factor = rate / hand.rate;
        for (Hand& other : hands_) other.rate *= factor;
    }
    // A slowdown is believed at once, and a speed-up by halves.
    hand.rate = std::min(rate, std::sqrt(rate * hand.rate));
    hand.is_measured = true;
}

void PieceDealer::take_back(MemberId member, Range piece) {
    Hand& hand = hand_of(member);
    hand.running_work = --hand.running == 0 ? 0 : hand.running_work - work_in(piece);
    taken_back_.push_back(piece);
}

std::vector<Range> PieceDealer::take_rest() {
    std::vector<Range> rest = std::exchange(taken_back_, {});
    for (Hand& hand : hands_) rest.push_back(std::exchange(hand.own, {}));
    return Region::from_ranges(std::move(rest)).ranges();
}

}  // namespace yoke::scheduler
