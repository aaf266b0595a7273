#include "scheduler/auto/decision.hpp"

#include <utility>

namespace yoke::scheduler {
namespace {

/// By how much a place must beat the present one. The lead needs little: it is the safe choice.
constexpr double lead_margin = 0.02;
constexpr double margin = 0.06;

constexpr double shortest_split_seconds = 5 * Pricing::assumed_overhead_seconds;
/// Asking the policy would be a noticeable part of a launch this short.
constexpr double repeat_below_seconds = 50e-6;
constexpr unsigned repeats_once_timed = 63;
constexpr unsigned repeats_while_timing = 7;
/// A launch this long starts on the lead, rather than go without members that are nearly ready.
constexpr double worth_joining_seconds = 10e-3;

/// Of the shorter of a launch's moves and its kernel, when it runs in pieces.
constexpr double hidden_part = 0.85;

/// What a member must promise before its compiler is troubled, and before it is out of curiosity.
constexpr double preparation_seconds = 2e-3;
constexpr double curious_preparation_seconds = 50e-3;
/// The part of a kernel's time that goes on trials which promise nothing, and of a gain that the
/// data sheets promise but measurements deny.
constexpr double curiosity = 0.01;
constexpr double optimism = 0.3;
/// Members that slow each other show only against a launch on one.
constexpr double curiosity_about_lead = 0.05;
constexpr double least_trial_seconds = 1e-3;
constexpr unsigned split_trial_launches = 3;
constexpr unsigned whole_trial_launches = 2;

constexpr double distrust_step = 4;
constexpr double most_distrust = 4096;
constexpr unsigned longest_pause = 1024;

/// In a virtual machine, fresh pages can fault in this slowly.
constexpr double slowest_touch_bytes_per_second = 0.25e9;
constexpr double first_launch_seconds = 200e-6;

HostTraffic traffic_in(std::span<const BufferView> buffers) {
    HostTraffic traffic;
    for (const BufferView& buffer : buffers) traffic += buffer.affinity->traffic;
    return traffic;
}

/// The member that stands for an option: its only one, or one that is not the lead.
MemberId farthest(const Option& option) {
    return option.partition ? (*option.partition)->back().member : option.member();
}

}  // namespace

AutoPolicy::Decision::Decision(AutoPolicy& policy, LaunchView& view)
    : policy_(policy),
      machine_(policy.machine_),
      speeds_(policy.speeds_),
      view_(view),
      options_(policy.options_),
      credit_(policy.credit_),
      launches_(1 + std::exchange(policy.repeats_, 0)),
      traffic_(traffic_in(view.buffers) / launches_),
      pricing_(machine_, speeds_, view, traffic_),
      own_partition_(policy.partition_) {
    policy_.launches_ += launches_;
    policy_.traffic_ += traffic_in(view.buffers);
    TimedCopies copies;
    for (const BufferView& buffer : view.buffers)
        copies += std::exchange(buffer.affinity->copies, {});
    // A small part of them would not speak for the rest.
    if (copies.bytes >= traffic_.copied_bytes * launches_ / 2) speeds_.observe(copies);

    credit_.assign(policy_.places_.size(), 0);
    const Affinity* largest = nullptr;
    std::uint64_t largest_bytes = 0;
    for (const BufferView& buffer : view.buffers) {
        const Affinity& affinity = *buffer.affinity;
        for (Place place = 0; place < affinity.credit.size(); ++place)
            credit_[place] += affinity.credit[place];
        if (affinity.next_home) invited_ = affinity.next_home;
        if (!affinity.place || buffer.range.size() <= largest_bytes) continue;
        largest = &affinity;
        largest_bytes = buffer.range.size();
    }
    if (!largest) return;
    data_place_ = largest->place;
    if (data_place_ == policy_.split_place() && *largest->partition != *own_partition_)
        data_partition_ = largest->partition;
}

Choice AutoPolicy::Decision::make() {
    if (!speeds_.is_trusted()) return make_unmeasured();
    list_options();
    Option& incumbent = find_incumbent();
    const bool stays = is_as_before(incumbent);
    // Data that moves in for every launch was moved out by another command, which paid as much.
    const double recurring = stays ? 2 * std::min(incumbent.fetch, policy_.last_fetch_seconds_) : 0;
    incumbent_ = &incumbent;
    incumbent_seconds_ = incumbent.steady() + recurring;

    Option* trial = trial_option();
    is_on_trial_ = trial != nullptr;
    const Option& chosen = trial ? *trial : best_option();
    Choice choice = choice_for(chosen);
    settle_venture(chosen);
    update_credit(chosen);
    update_affinities(chosen, better_home(chosen));
    update_hope(chosen);
    if (!awaits_member_ && !awaits_split_) policy_.foreseen_launches_ = 0;
    policy_.last_fetch_seconds_ = stays && &chosen == &incumbent ? chosen.fetch : 0;
    return choice;
}

bool AutoPolicy::Decision::is_as_before(const Option& option) const {
    return option.place == policy_.last_place_ &&
           (!option.partition || option.partition->get() == policy_.last_partition_);
}

Choice AutoPolicy::Decision::make_unmeasured() {
    Option lead = pricing_.whole(machine_.lead);
    if (!speeds_.is_known()) lead.run = 0;
    Choice choice = choice_for(lead);
    choice.wants_timing = true;
    choice.repeats = speeds_.is_known() ? std::min(choice.repeats, repeats_while_timing) : 0;
    if (view_.bar_to_splitting.empty()) choice.whole_reason = "its speed was not yet known";
    if (policy_.launches_ == 1 && !speeds_.is_known() && !policy_.is_known_short_ &&
        machine_.has_rivals() && view_.bar_to_splitting.empty()) {
        choice.pieces = PiecePlanner(machine_, speeds_, pricing_, view_).scouting(*own_partition_);
    }
    update_affinities(lead, std::nullopt);
    return choice;
}

void AutoPolicy::Decision::list_options() {
    options_.clear();
    const auto is_paused = [this](Place place) {
        unsigned& left = policy_.places_[place].paused_launches;
        return left > 0 && left-- > 0;
    };
    options_.push_back(pricing_.whole(machine_.lead));
    for (Place place = 0; place < machine_.members.size(); ++place) {
        if (place != index_of(machine_.lead) && !is_paused(place))
            options_.push_back(pricing_.whole(static_cast<MemberId>(place)));
    }
    if (!view_.bar_to_splitting.empty() || is_paused(policy_.split_place())) return;
    const bool is_spread = data_place_ == policy_.split_place();
    if (!is_spread && options_.front().run < shortest_split_seconds) return;
    if (data_partition_) options_.push_back(pricing_.split(data_partition_));
    if (own_partition_->size() > 1) options_.push_back(pricing_.split(own_partition_));
}

/// Of two splits, that by the policy's own partition. Null if the place is not open.
Option* AutoPolicy::Decision::option_at(Place place) {
    const auto found = std::ranges::find(options_.rbegin(), options_.rend(), place, &Option::place);
    return found == options_.rend() ? nullptr : &*found;
}

/// Where the data was last used, if the launch can run there, and otherwise the lead.
Option& AutoPolicy::Decision::find_incumbent() {
    const auto there =
        std::ranges::find(options_, data_place_.value_or(policy_.last_place_), &Option::place);
    if (there != options_.end() && weigh(*there) && is_ready(*there)) return *there;
    weigh(options_.front());
    return options_.front();
}

void AutoPolicy::Decision::pause(Place place) {
    PlaceState& state = policy_.places_[place];
    state.paused_launches = state.next_pause;
    state.next_pause = std::min(2 * state.next_pause, longest_pause);
}

/// False if it cannot run that way, or not yet.
bool AutoPolicy::Decision::weigh(Option& option) {
    if (!option.partition) {
        pricing_.weigh_whole(option);
        return true;
    }
    option.plan = view_.plan(**option.partition,
                             policy_.has_axis_ ? std::optional(speeds_.axis()) : std::nullopt);
    if (!option.plan) {
        awaits_split_ = true;
        return false;
    }
    if (option.plan->shares.size() < 2) {
        policy_.refusal_ = option.plan;
        policy_.has_axis_ = false;
        pause(option.place);
        return false;
    }
    policy_.refusal_.reset();
    policy_.has_axis_ = true;
    speeds_.turn_to(option.plan->axis);
    pricing_.weigh_split(option);
    return true;
}

bool AutoPolicy::Decision::is_ready(const Option& option) {
    if (!option.partition) {
        const Readiness state = option.member() == machine_.lead
                                    ? Readiness::ready
                                    : view_.readiness(option.member(), false);
        if (state == Readiness::unable) pause(option.place);
        awaits_member_ |= state == Readiness::preparing;
        return state == Readiness::ready;
    }
    bool all_are = true;
    for (const MemberWeight& part : **option.partition) {
        const Readiness state = view_.readiness(part.member, true);
        if (state == Readiness::unable) policy_.exclude(part.member);
        awaits_split_ |= state == Readiness::preparing;
        all_are &= state == Readiness::ready;
    }
    return all_are;
}

double AutoPolicy::Decision::margin_of(const Option& option) const {
    if (option.place == incumbent_->place) return 0;
    return option.place == index_of(machine_.lead) ? lead_margin : margin;
}

/// For each launch, once the data is there. A gain within the margin counts as a loss.
double AutoPolicy::Decision::gain_of(const Option& option) const {
    const double gain = incumbent_seconds_ - option.steady();
    const double least = margin_of(option) * incumbent_seconds_;
    return gain > least ? gain : gain - least;
}

/// What a move there loses if it is a mistake.
double AutoPolicy::Decision::stake_of(const Option& option) const {
    // The application's writes have been sent there, and going back on that would move them again.
    if (!option.partition && option.member() == invited_ && incumbent_->fetch > option.fetch)
        return option.fetch;
    double doubt = 0;
    if (!option.partition && !speeds_.has_run_on(option.member())) {
        const bool is_like_lead = machine_[option.member()].kind == machine_[machine_.lead].kind;
        doubt = is_like_lead ? option.run / 4 : option.run + preparation_seconds;
    }
    // A place that has served one process will not be given up at once by the next.
    const double stake = foresight_for(option) > 0 ? option.fetch + option.touch : option.moves();
    return (stake + doubt) * policy_.places_[option.place].distrust;
}

/// What the place would save over as many launches as the last process made.
double AutoPolicy::Decision::foresight_for(const Option& option) const {
    const double launches = policy_.foreseen_launches_ - policy_.launches_;
    if (launches <= 0) return 0;
    const auto seconds_at = [this](const Option& one) {
        return one.run + pricing_.traffic_seconds(one, policy_.foreseen_traffic_);
    };
    const double gain = seconds_at(*incumbent_) - seconds_at(option);
    if (gain < margin_of(option) * seconds_at(*incumbent_)) return 0;
    return gain * launches / policy_.places_[option.place].distrust;
}

/// This launch's gain, and what the place would have saved so far if it is still the better one.
double AutoPolicy::Decision::advantage_before_stake(const Option& option) const {
    const double now = (incumbent_->run + incumbent_->wait) * (1 - margin_of(option)) +
                       incumbent_->moves() - (option.run + option.wait);
    const double gain = gain_of(option);
    const double so_far =
        credit_[option.place] + (launches_ - 1) * gain + incumbent_->traffic - option.traffic;
    return now + (gain > 0 ? so_far : 0) + foresight_for(option);
}

Option& AutoPolicy::Decision::best_option() {
    auto best = options_.begin() + (incumbent_ - options_.data());
    double best_advantage = 0;
    for (auto option = options_.begin(); option != options_.end(); ++option) {
        PlaceState& state = policy_.places_[option->place];
        if (&*option == incumbent_ || state.paused_launches > 0) continue;
        // Weighing takes a plan, and while no data moves it gives the same answer.
        const bool is_same = incumbent_->fetch == 0 && !view_.may_wait && traffic_.calls == 0;
        const double least_stake = is_same ? state.known_stake : 0;
        if (advantage_before_stake(*option) - least_stake <= best_advantage || !weigh(*option))
            continue;
        state.known_stake = stake_of(*option);
        const double advantage = advantage_before_stake(*option) - state.known_stake;
        // Between members of like speed, a split that promises anything will soon be wanted.
        const bool is_wanted = advantage > best_advantage;
        const bool is_soon_wanted = option->partition && machine_.has_rivals();
        const bool can_start = (is_wanted || is_soon_wanted) && is_ready(*option);
        if (!is_wanted || !can_start) continue;
        best = option;
        best_advantage = advantage;
    }
    return *best;
}

Option* AutoPolicy::Decision::trial_option() {
    if (!policy_.on_trial_) return nullptr;
    Option* option = option_at(*policy_.on_trial_);
    if (!option) {
        policy_.on_trial_.reset();
        return nullptr;
    }
    if (option != incumbent_ && !(weigh(*option) && is_ready(*option))) return nullptr;
    if (--policy_.trial_launches_ == 0) policy_.on_trial_.reset();
    return option;
}

/// A place that is left before it has repaid the move must promise more the next time.
void AutoPolicy::Decision::settle_venture(const Option& chosen) {
    std::optional<Venture>& venture = policy_.venture_;
    if (venture && (venture->place != incumbent_->place || venture->place != chosen.place)) {
        double& distrust = policy_.places_[venture->place].distrust;
        distrust = std::min(distrust * distrust_step, most_distrust);
        venture.reset();
    }
    const bool moves = chosen.place != incumbent_->place;
    if (moves && (chosen.place != index_of(machine_.lead) || is_on_trial_))
        venture =
            Venture{chosen.place, incumbent_->place, chosen.moves() + incumbent_seconds_ / 10};
    if (!venture) return;
    // A guess repays nothing.
    if (!(chosen.partition ? speeds_.is_sure_of_company() : speeds_.is_sure_of(chosen.member())))
        return;
    const double seconds = &chosen == incumbent_ ? incumbent_seconds_ : chosen.steady();
    const Option* left = option_at(venture->left_place);
    const Option& other =
        left && chosen.place == index_of(machine_.lead) ? *left : options_.front();
    venture->debt_seconds -= launches_ * (other.steady() - seconds);
    if (venture->debt_seconds > 0) return;
    double& distrust = policy_.places_[venture->place].distrust;
    distrust = std::max(1.0, distrust / distrust_step);
    venture.reset();
}

void AutoPolicy::Decision::update_credit(const Option& chosen) {
    // What was saved against the old place says nothing against a new one.
    const bool has_moved = &chosen != incumbent_ && chosen.fetch > incumbent_->fetch;
    for (Place place = 0; place < credit_.size(); ++place) {
        const Option* option = option_at(place);
        const bool is_open = option && option != &chosen && !has_moved;
        credit_[place] = is_open ? std::max(0.0, credit_[place] + launches_ * gain_of(*option)) : 0;
    }
}

/// By the data sheets, from the chosen option's time.
double AutoPolicy::Decision::hoped_run(const Option& option, const Option& chosen) const {
    const auto rate_of = [this](const Option& one) {
        if (!one.partition) return speeds_.rated(one.member());
        double rate = 0;
        for (const MemberWeight& part : **one.partition) rate += speeds_.rated(part.member);
        return rate;
    };
    return chosen.run * rate_of(chosen) / rate_of(option) +
           (option.partition ? Pricing::assumed_overhead_seconds
                             : machine_[option.member()].launch_seconds());
}

/// The lead's twins are measured by splits, where there can be any.
bool AutoPolicy::Decision::is_worth_a_trial(const Option& option, const Option& chosen) const {
    if (option.place == chosen.place || option.partition == &data_partition_ || gain_of(option) > 0)
        return false;
    return option.partition || option.member() == machine_.lead || !options_.back().partition ||
           machine_[option.member()].kind != machine_[machine_.lead].kind;
}

/// Measurements may be stale or unlucky, and guesses wrong. So a place that seems no better is
/// tried all the same, once a small part of the kernel's time covers what that could lose.
void AutoPolicy::Decision::update_hope(const Option& chosen) {
    if (policy_.on_trial_) return;
    policy_.places_[chosen.place].hope = 0;
    for (const Option& option : options_) {
        if (!is_worth_a_trial(option, chosen)) continue;
        PlaceState& state = policy_.places_[option.place];
        const bool is_untried_lead =
            &option == &options_.front() && !speeds_.is_sure_of(machine_.lead);
        const double promise = chosen.steady() - hoped_run(option, chosen) - option.traffic;
        state.hope +=
            launches_ * std::max((is_untried_lead ? curiosity_about_lead : curiosity) * chosen.run,
                                 optimism * promise);

        const unsigned launches = option.partition ? split_trial_launches : whole_trial_launches;
        const double loss = launches * std::max(option.run - chosen.run, chosen.run / 4);
        if (state.hope < (loss + least_trial_seconds) * state.distrust) continue;
        const double moves = 2 * pricing_.seconds_to_move_all(farthest(chosen), farthest(option));
        const double build = speeds_.has_run_on(farthest(option)) ? 0 : curious_preparation_seconds;
        if (state.hope < (loss + moves + build) * state.distrust) continue;

        if (option.partition) {
            speeds_.forget_company();
        } else if (speeds_.has_run_on(farthest(chosen))) {
            speeds_.forget_alone(option.member());
        }
        state.hope = 0;
        policy_.on_trial_ = option.place;
        policy_.trial_launches_ = launches;
        return;
    }
}

/// A member that would do better from now on, though not by enough to pay for a move.
std::optional<MemberId> AutoPolicy::Decision::better_home(const Option& chosen) {
    const Option* best = nullptr;
    for (const Option& option : options_) {
        if (option.partition) continue;
        PlaceState& state = policy_.places_[option.place];
        const bool wins = &chosen == incumbent_ && &option != &chosen && gain_of(option) > 0 &&
                          traffic_.copied_bytes >= pricing_.all_bytes() / 4;
        state.wins = wins ? state.wins + 1 : 0;
        if (state.wins >= 2 * state.distrust && (!best || option.steady() < best->steady()))
            best = &option;
    }
    return best && is_ready(*best) ? std::optional(best->member()) : std::nullopt;
}

void AutoPolicy::Decision::update_affinities(const Option& chosen,
                                             std::optional<MemberId> next_home) {
    const bool has_credit = std::ranges::any_of(credit_, [](double credit) { return credit > 0; });
    const double all_bytes = has_credit ? pricing_.all_bytes() : 0;
    for (const BufferView& buffer : view_.buffers) {
        Affinity& affinity = *buffer.affinity;
        affinity.credit.resize(has_credit ? credit_.size() : 0);
        for (Place place = 0; place < affinity.credit.size(); ++place)
            affinity.credit[place] =
                credit_[place] * static_cast<double>(buffer.range.size()) / all_bytes;
        affinity.traffic = {};
        affinity.place = chosen.place;
        affinity.next_home = next_home;
        if (chosen.partition && affinity.partition != *chosen.partition)
            affinity.partition = *chosen.partition;
    }
    policy_.last_place_ = chosen.place;
    if (chosen.partition) policy_.last_partition_ = chosen.partition->get();
}

double AutoPolicy::Decision::cold_seconds(const Option& chosen) {
    if (!std::exchange(policy_.places_[chosen.place].is_warm, true))
        return first_launch_seconds + pricing_.all_bytes() / slowest_touch_bytes_per_second;
    if (is_as_before(chosen)) return 0;
    return first_launch_seconds +
           chosen.moves() * first_touch_bytes_per_second / slowest_touch_bytes_per_second;
}

Choice AutoPolicy::Decision::choice_for(const Option& chosen) {
    Choice choice{.member = chosen.partition ? machine_.lead : chosen.member(),
                  .run_seconds = chosen.run,
                  .delay_seconds = chosen.fetch + chosen.wait};
    const PiecePlanner planner(machine_, speeds_, pricing_, view_);
    if (chosen.partition) {
        choice.split = chosen.plan;
        choice.partition = *chosen.partition;
        choice.whole_reason = "its pieces all went to one member";
    } else {
        choice.whole_reason = whole_reason(chosen);
        if (policy_.refusal_ && choice.whole_reason == policy_.refusal_->whole_reason)
            choice.refusal = policy_.refusal_;
    }
    if (awaits_split_ && chosen.place == index_of(machine_.lead) &&
        chosen.run >= worth_joining_seconds) {
        choice.pieces = planner.scouting(*own_partition_);
    }
    if (!choice.pieces) {
        choice.pieces = planner.instead_of(chosen);
        if (choice.pieces) choice.delay_seconds -= hidden_part * std::min(chosen.fetch, chosen.run);
    }

    choice.cold_seconds = cold_seconds(chosen);
    choice.wants_timing = policy_.timing_is_due(chosen.place, chosen.run, view_.now_seconds) ||
                          chosen.partition || choice.pieces;
    if (!chosen.partition && chosen.run < repeat_below_seconds && !policy_.on_trial_)
        choice.repeats = policy_.timings_owed_ > 0 ? repeats_while_timing : repeats_once_timed;
    return choice;
}

std::string_view AutoPolicy::Decision::whole_reason(const Option& chosen) const {
    if (!view_.bar_to_splitting.empty()) return view_.bar_to_splitting;
    if (policy_.refusal_) return policy_.refusal_->whole_reason;
    if (chosen.run < shortest_split_seconds) return too_short_to_split;
    if (policy_.excluded_.count() + 1 >= machine_.members.size()) return no_other_member;
    if (awaits_split_) return "other members were still preparing it";
    constexpr std::string_view too_slow = "the other members are too slow to help";
    if (options_.empty() || !options_.back().partition) return too_slow;
    const Option& split = options_.back();
    if (split.run > chosen.run * (1 - margin)) {
        return speeds_.has_run_in_company(own_partition_->back().member) ? "a split was not faster"
                                                                         : too_slow;
    }
    if (split.run + split.wait > (chosen.run + chosen.wait) * (1 - margin))
        return "the other members were busy";
    return "moving its data would cost more than a split gains";
}

}  // namespace yoke::scheduler
