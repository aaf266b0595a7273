// A loop's iteration number is one more variable of the case. Its bounds come from the loop's
// tests: each is guessed to be linear from its first two iterations, and the guess is then proved
// for all iterations up to the one at which it would end the loop. A counter that wraps first fails
// that proof, and its loop is taken to run for any number of iterations.

#include "compiler/summary/interpreter.hpp"

namespace yoke::compiler {
namespace {

/// Enough for a 64-bit stride to halve down to nothing.
constexpr Wide max_unrolled_iterations = 65;
constexpr Interval any_iteration{0, power_of_two(64) - 1};

}  // namespace

void Interpreter::bind(LoopId loop, LinearForm iteration) {
    bindings_[loop] = {++last_epoch_, std::move(iteration)};
}

void Interpreter::enter(LoopId loop, bool unroll) {
    if (loop == kernel_body) return;
    const Visit visit(*this);
    enter(model_.loops[loop].parent, unroll);
    assume(model_.loops[loop].entered, true);
    if (case_->abandoned()) return;
    if (unroll && std::ranges::count(model_.recurrences, loop, &Recurrence::loop) > 0) {
        enter_unrolled(loop);
    } else {
        enter_counted(loop);
    }
}

void Interpreter::enter_unrolled(LoopId loop) {
    const auto advance_to = [&](Wide iteration, NodeId Recurrence::*source) {
        decltype(Binding::carried) values;
        for (std::size_t index = 0; index < model_.recurrences.size(); ++index) {
            const Recurrence& recurrence = model_.recurrences[index];
            if (recurrence.loop == loop) values.emplace_back(index, word(recurrence.*source));
        }
        bind(loop, {iteration});
        bindings_[loop].carried = std::move(values);
    };
    advance_to(0, &Recurrence::first);
    // The first run goes deepest, so a loop that is too long is found out at once.
    for (Wide iteration = 1; !case_->abandoned() && case_->choices().choose(); ++iteration) {
        if (iteration > max_unrolled_iterations) throw TooComplex{};
        assume(model_.loops[loop].continues, true);
        advance_to(iteration, &Recurrence::next);
    }
}

/// Returns whether the loop is known to end.
bool Interpreter::enter_counted(LoopId loop) {
    std::vector<Test> tests;
    bool understood = collect_tests(model_.loops[loop].continues, true, tests);
    std::vector<Trend> trends;
    for (const Test& test : tests) {
        std::optional<Trend> trend = guess_trend(loop, test);
        const std::optional<bool> passes_first =
            trend ? case_->is_non_negative(trend->first) : std::nullopt;
        if (passes_first == false) {
            bind(loop, {});
            return true;
        }
        if (passes_first) trends.push_back(std::move(*trend));
    }
    understood &= trends.size() == tests.size();

    // Tests that bound the iteration come first, since the others need that bound for their proof.
    std::ranges::sort(trends, {}, &Trend::slope);
    const LinearForm iteration = case_->variable(any_iteration);
    bool ends = false;
    bool ends_on_data = false;
    for (const Trend& trend : trends) {
        const bool confirmed = confirm(loop, trend, iteration);
        understood &= confirmed;
        ends |= confirmed && trend.slope < 0;
        ends_on_data |= confirmed && trend.slope < 0 && case_->is_opaque(trend.first);
    }
    if (ends_on_data) case_->make_opaque(iteration);
    if (!understood || !ends) case_->lose_exactness();
    bind(loop, ends ? iteration : case_->opaque(any_iteration));
    return ends;
}

/// Finds comparisons that must have a given outcome for `id` to have `outcome`. Returns whether
/// they are also enough.
bool Interpreter::collect_tests(NodeId id, bool outcome, std::vector<Test>& tests) {
    const Visit visit(*this);
    const Node& node = model_.nodes[id];
    if (is_negation(node)) return collect_tests(node.operands[0], !outcome, tests);
    if (node.op == (outcome ? Op::bit_and : Op::bit_or)) {
        const bool left_is_enough = collect_tests(node.operands[0], outcome, tests);
        return collect_tests(node.operands[1], outcome, tests) && left_is_enough;
    }
    if (!is_comparison(node.op) || (node.op == Op::equal && outcome)) return false;
    tests.push_back({id, outcome});
    return true;
}

/// Not negative while the test passes. For `!=`, it is -1 when the test fails.
LinearForm Interpreter::margin(const Trend& trend) {
    const Node& comparison = model_.nodes[trend.test.comparison];
    const LinearForm gap = difference(comparison);
    if (comparison.op == Op::equal) return gap * trend.direction - 1;
    return trend.test.outcome ? gap - 1 : gap * -1;
}

std::optional<Interpreter::Trend> Interpreter::guess_trend(LoopId loop, const Test& test) {
    Trend trend{test};
    bind(loop, {0});
    trend.first = margin(trend);
    bind(loop, {1});
    const bool could_fork = case_->allow_forks(false);
    const LinearForm change = case_->set().simplified(margin(trend) - trend.first);
    case_->allow_forks(could_fork);
    if (model_.nodes[test.comparison].op != Op::equal) {
        trend.slope = change.constant;
        // A test that fails at once needs no slope.
        const bool usable = change.is_constant() || case_->set().range(trend.first).high < 0;
        return usable ? std::optional(trend) : std::nullopt;
    }

    // `!=` ends a loop only if the gap closes, and does not step over zero.
    if (!change.is_constant() || change.constant == 0) return std::nullopt;
    trend.direction = change.constant < 0 ? 1 : -1;
    trend.slope = -magnitude(change.constant);
    const LinearForm gap = (trend.first + 1) * trend.direction;
    trend.first = gap - 1;
    const bool lands = common_divisor(gap.content(), gap.constant) % trend.slope == 0;
    return lands && case_->is_non_negative(gap) == true ? std::optional(trend) : std::nullopt;
}

/// Limits `iteration` to those that the trend lets the loop reach, if the trend holds for them all.
/// Otherwise the limit must be taken back, which is done by running the case again without it.
bool Interpreter::confirm(LoopId loop, const Trend& trend, const LinearForm& iteration) {
    Choices& choices = case_->choices();
    const std::size_t attempt = choices.position();
    if (case_->abandoned() || !choices.choose()) return false;

    const LinearForm expected = add_scaled(trend.first, trend.slope, iteration);
    if (trend.slope < 0) case_->assume(expected - trend.slope, Interval::at_least(0));
    bind(loop, iteration);
    const bool could_fork = case_->allow_forks(false);
    const bool holds = case_->set().simplified(margin(trend) - expected) == LinearForm{};
    case_->allow_forks(could_fork);
    // An abandoned case may be waiting to take back a guess about an inner loop.
    if (holds && !case_->abandoned()) {
        choices.commit(attempt);
        return true;
    }
    case_->abandon();
    return false;
}

LinearForm Interpreter::trips(LoopId loop) {
    // The access may itself be inside the loop, when an outer loop's step is its trip count.
    Binding outside = std::move(bindings_[loop]);
    const bool ends = enter_counted(loop);
    LinearForm count = *bindings_[loop].iteration;
    if (ends) assume(model_.loops[loop].continues, false);
    bindings_[loop] = std::move(outside);
    return count;
}

LinearForm Interpreter::loop_variable(const Node& node) {
    const bool is_counter = node.op == Op::iteration;
    const Binding& binding =
        bindings_[is_counter ? node.immediate : model_.recurrences[node.immediate].loop];
    if (binding.epoch > case_epoch_) {
        if (is_counter && binding.iteration) return *binding.iteration;
        for (const auto& [recurrence, value] : binding.carried) {
            if (recurrence == node.immediate) return value;
        }
    }
    return arithmetic(node).any_word();
}

}  // namespace yoke::compiler
