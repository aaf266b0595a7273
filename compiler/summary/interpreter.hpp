#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "compiler/summary/access_model.hpp"
#include "compiler/summary/footprint.hpp"
#include "compiler/summary/index_arrays.hpp"
#include "compiler/summary/word_arithmetic.hpp"

namespace yoke::compiler {

/// Evaluates an access model's nodes for one box of work-groups, one case at a time. Throws
/// TooComplex when it passes a limit.
class Interpreter {
public:
    Interpreter(const AccessModel& model, std::span<const ArgumentValue> arguments,
                const GroupRange& groups);

    /// Narrows a new case to the points that make the access, and returns the access's offset at
    /// each. With `unroll`, loops that have recurrences are followed an iteration at a time.
    /// Without `indices`, an element of an index array may have any value.
    LinearForm offset_in(Case& current, const Access& access, bool unroll, IndexArrays* indices);

    /// How often an element of an index array was needed and had no bounds, over all cases.
    std::uint64_t blind_loads() const { return blind_loads_; }

    /// How many nodes have been visited, over all cases.
    std::uint64_t steps() const { return steps_; }
    void limit_steps(std::uint64_t limit) { step_limit_ = limit; }

private:
    struct Memo {
        std::uint64_t epoch = 0;
        LinearForm word;
    };
    /// Where a loop stands. Values remembered under another epoch belong to other iterations.
    struct Binding {
        std::uint64_t epoch = 0;
        std::optional<LinearForm> iteration;
        std::vector<std::pair<std::uint64_t, LinearForm>> carried;  ///< By recurrence.
    };
    /// A comparison, and the outcome that lets a loop go on.
    struct Test {
        NodeId comparison = 0;
        bool outcome = true;
    };
    /// A test that seems to hold while `first + slope * iteration` is not negative.
    struct Trend {
        Test test;
        Wide direction = 1;  ///< Which way round the operands of `!=` are subtracted.
        LinearForm first;
        Wide slope = 0;
    };
    /// An element of an index array whose bounds are known.
    struct Element {
        std::uint64_t argument = 0;
        unsigned width = 0;
        LinearForm offset;
        LinearForm value;
    };
    class Visit;

    // interpreter.cpp
    LinearForm word(NodeId id);
    LinearForm number(NodeId id, Sign sign);
    LinearForm evaluate(const Node& node);
    LinearForm leaf(const Node& node);
    LinearForm argument(const Node& node);
    LinearForm element(const Node& node);
    std::optional<LinearForm> bounded_element(const Node& node);
    LinearForm work_item_id(const Node& node);
    LinearForm binary(const Node& node);
    LinearForm bitwise(const Node& node);
    LinearForm ordered(const Node& node, Sign sign);
    LinearForm select(const Node& node);
    LinearForm bit(std::optional<bool> value);
    LinearForm difference(const Node& comparison);
    LinearForm equality(const Node& comparison);
    std::optional<bool> truth(NodeId id);
    void assume(NodeId id, bool outcome);
    void assume_comparison(const Node& node, bool outcome);
    bool is_negation(const Node& node) const;
    WordArithmetic arithmetic(const Node& node) { return {*case_, node.width}; }

    // interpreter_loops.cpp
    void bind(LoopId loop, LinearForm iteration);
    void enter(LoopId loop, bool unroll);
    void enter_unrolled(LoopId loop);
    bool enter_counted(LoopId loop);
    bool collect_tests(NodeId id, bool outcome, std::vector<Test>& tests);
    LinearForm margin(const Trend& trend);
    std::optional<Trend> guess_trend(LoopId loop, const Test& test);
    bool confirm(LoopId loop, const Trend& trend, const LinearForm& iteration);
    LinearForm trips(LoopId loop);
    LinearForm loop_variable(const Node& node);

    const AccessModel& model_;
    std::span<const ArgumentValue> arguments_;
    const GroupRange& groups_;

    Case* case_ = nullptr;
    std::array<std::optional<LinearForm>, 6> ids_;
    IndexArrays* indices_ = nullptr;
    std::vector<Element> elements_;
    std::uint64_t blind_loads_ = 0;
    std::vector<Memo> memos_;
    std::vector<Binding> bindings_;
    std::uint64_t last_epoch_ = 0;
    std::uint64_t case_epoch_ = 0;
    std::uint64_t steps_ = 0;
    std::uint64_t step_limit_ = 0;
    unsigned depth_ = 0;
};

/// Counts one step, and one level of recursion for as long as it lives.
class Interpreter::Visit {
public:
    explicit Visit(Interpreter& interpreter) : depth_(interpreter.depth_) {
        if (++interpreter.steps_ > interpreter.step_limit_ || depth_ == max_depth) {
            throw TooComplex{};
        }
        ++depth_;
    }
    ~Visit() { --depth_; }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

private:
    /// Evaluation runs on the application's threads, whose stacks may be small.
    static constexpr unsigned max_depth = 200;
    unsigned& depth_;
};

}  // namespace yoke::compiler
