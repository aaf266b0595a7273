#include "tests/analysis/kernel_generator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/summary/access_model.hpp"
#include "compiler/summary/interval.hpp"

namespace yoke::compiler {
namespace {

constexpr int max_iterations_per_item = 700;

struct Type {
    const char* name;
    unsigned width;
    bool is_signed;

    Wide wrap(Wide value) const {
        const Wide lowest = is_signed ? -power_of_two(width - 1) : 0;
        return ((value - lowest) & (power_of_two(width) - 1)) + lowest;
    }
};
constexpr Type int_type{"int", 32, true};
/// C computes in the first six as they are, and would widen the others.
constexpr Type types[] = {int_type,
                          int_type,
                          int_type,
                          {"uint", 32, false},
                          {"long", 64, true},
                          {"ulong", 64, false},
                          {"uchar", 8, false},
                          {"char", 8, true},
                          {"ushort", 16, false}};
constexpr int arithmetic_types = 6;

struct WorkItem {
    const Inputs& inputs;
    Trace& trace;
    std::array<std::uint64_t, 2> group;
    std::array<std::uint64_t, 2> local;
    std::array<Wide, 64> variables{};
    int iterations = 0;
};

struct Expression {
    std::string text;
    std::function<Wide(WorkItem&)> value;
};

enum class Flow { onward, broke, continued, returned };

struct Statement {
    std::string text;
    std::function<Flow(WorkItem&)> run;
};

struct AccessForm {
    const char* text;
    AccessKind kind;
    int stride_bytes;
    int size_bytes;
    int part_bytes = size_bytes;
    AtomicOperation operation = AtomicOperation::ordered;

    void record(std::int64_t offset, Trace& trace) const {
        if (offset > INT64_MAX - size_bytes) return;
        std::set<std::int64_t>& bytes = kind == AccessKind::read    ? trace.read
                                        : kind == AccessKind::write ? trace.written
                                                                    : trace.atomics[operation];
        for (int byte = 0; byte < size_bytes; ++byte) bytes.insert(offset + byte);
        if (kind == AccessKind::write) trace.stores.insert({offset, size_bytes, part_bytes});
    }
};
constexpr AccessForm access_forms[] = {
    {"p[{}] = 1;", AccessKind::write, 2, 2},
    {"sum += p[{}];", AccessKind::read, 2, 2},
    {"((global short4*)p)[{}] = 1;", AccessKind::write, 8, 8},
    {"vstore3((short3)1, {}, p);", AccessKind::write, 6, 6, 2},
    {"vstore2((short2)1, 0, p + {});", AccessKind::write, 2, 4, 2},
    {"sum += atomic_inc((global int*)p + {});", AccessKind::atomic, 4, 4, 4, AtomicOperation::add},
    {"atomic_max((global uint*)p + {}, 5u);", AccessKind::atomic, 4, 4, 4,
     AtomicOperation::unsigned_max},
    {"atomic_xchg((global int*)p + {}, 5);", AccessKind::atomic, 4, 4}};

Expression literal(int number) {
    return {fmt::format("({})", number), [=](WorkItem&) { return Wide{number}; }};
}

Expression variable(int index) {
    return {fmt::format("v{}", index), [=](WorkItem& item) { return item.variables[index]; }};
}

Expression cast(const Type& type, const Expression& inner) {
    return {fmt::format("({}){}", type.name, inner.text),
            [=](WorkItem& item) { return type.wrap(inner.value(item)); }};
}

Wide apply(const std::string& op, const Type& type, Wide left, Wide right, Trace& trace) {
    if (op == "+") return left + right;
    if (op == "-") return left - right;
    if (op == "*") return static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right);
    if (op == "&") return left & right;
    if (op == "|") return left | right;
    if (op == "^") return left ^ right;
    if (op == "<<") return static_cast<std::uint64_t>(left) << (right & (type.width - 1));
    if (op == ">>") return left >> (right & (type.width - 1));
    if (op == "min") return std::min(left, right);
    if (op == "max") return std::max(left, right);
    if (op == "<") return left < right;
    if (op == "<=") return left <= right;
    if (op == ">") return left > right;
    if (op == ">=") return left >= right;
    if (op == "==") return left == right;
    if (op == "!=") return left != right;
    trace.complete &= right != 0 && type.wrap(left / right) == left / right;
    if (!trace.complete) return 0;
    return op == "/" ? left / right : left % right;
}

Expression combine(const std::string& op, const Type& type, const Expression& first,
                   const Expression& second) {
    const Expression left = cast(type, first);
    const Expression right = cast(type, second);
    return {op[0] == 'm' ? fmt::format("{}({}, {})", op, left.text, right.text)
                         : fmt::format("({} {} {})", left.text, op, right.text),
            [=](WorkItem& item) {
                return type.wrap(apply(op, type, left.value(item), right.value(item), item.trace));
            }};
}

Expression choose(const Expression& test, const Expression& first, const Expression& second) {
    return {fmt::format("({} ? {} : {})", test.text, first.text, second.text), [=](WorkItem& item) {
                return test.value(item) != 0 ? first.value(item) : second.value(item);
            }};
}

Statement sequence(const Statement& first, const Statement& second) {
    return {first.text + second.text, [=](WorkItem& item) {
                const Flow flow = first.run(item);
                return flow == Flow::onward ? second.run(item) : flow;
            }};
}

Statement assign(const std::string& declaration, int index, const Expression& source) {
    return {fmt::format("{} v{} = {};\n", declaration, index, source.text), [=](WorkItem& item) {
                item.variables[index] = source.value(item);
                return Flow::onward;
            }};
}

Statement branch(const Expression& test, const Statement& taken, const Statement& otherwise) {
    return {fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", test.text, taken.text, otherwise.text),
            [=](WorkItem& item) { return (test.value(item) != 0 ? taken : otherwise).run(item); }};
}

Statement jump(const char* text, Flow flow) {
    return {text, [=](WorkItem&) { return flow; }};
}

Statement repeat(const Expression& test, int counter, const Expression& next, const Statement& body,
                 bool tests_first) {
    const std::string step = fmt::format("v{} = {}", counter, next.text);
    return {tests_first ? fmt::format("for (; {}; {}) {{\n{}}}\n", test.text, step, body.text)
                        : fmt::format("do {{\n{}}} while ({}, {});\n", body.text, step, test.text),
            [=](WorkItem& item) {
                for (bool skip = !tests_first; skip || test.value(item) != 0; skip = false) {
                    item.trace.complete &= ++item.iterations < max_iterations_per_item;
                    const Flow flow = item.trace.complete ? body.run(item) : Flow::returned;
                    if (flow == Flow::returned) return flow;
                    if (flow == Flow::broke) break;
                    item.variables[counter] = next.value(item);
                }
                return Flow::onward;
            }};
}

/// Random draws are made in statements of their own or in braces, whose order is defined.
class Generator {
public:
    explicit Generator(std::mt19937_64& random)
        : random_(random), hoists_(below(2) == 0), loads_often_(below(4) == 0) {}

    Statement body() {
        Statement result = block(3);
        result.text = declarations_ + result.text;
        return result;
    }

private:
    Statement block(int depth) {
        const std::size_t outer_variables = variables_.size();
        Statement result = statement(depth);
        while (below(3) == 0) result = sequence(result, statement(depth - 1));
        variables_.resize(outer_variables);
        return result;
    }

    struct Variable {
        int index = 0;
        Type type = int_type;
    };

    int below(int count) { return static_cast<int>(random_() % count); }
    std::string one_of(std::vector<std::string> options) {
        return options[below(static_cast<int>(options.size()))];
    }
    const Type& any_type() { return types[below(std::size(types))]; }
    const Type& arithmetic_type() { return types[below(arithmetic_types)]; }
    Variable any_variable() { return variables_[below(static_cast<int>(variables_.size()))]; }

    Expression uniform() { return below(2) == 0 ? variable(below(3)) : literal(below(12) - 2); }

    Expression query() {
        const int axis = below(4) / 3;
        const std::string name =
            one_of({"global_id", "global_id", "global_id", "local_id", "group_id", "global_size"});
        return {fmt::format("get_{}({})", name, axis), [=](WorkItem& item) -> Wide {
                    const GroupRange& groups = item.inputs.groups;
                    if (name == "local_id") return item.local[axis];
                    if (name == "group_id") return item.group[axis];
                    const std::uint64_t size = groups.local_size[axis];
                    if (name == "global_size") return groups.whole_group_count[axis] * size;
                    return groups.global_offset[axis] + item.group[axis] * size + item.local[axis];
                }};
    }

    Expression load() {
        const Expression place = below(3) == 0 ? expression(1) : leaf();
        const Expression index =
            below(4) == 0 ? combine("&", int_type, place, literal(15)) : cast(int_type, place);
        return {fmt::format("data[{}]", index.text), [=](WorkItem& item) -> Wide {
                    const Wide at = index.value(item);
                    const bool is_inside = at >= 0 && at < std::ssize(item.inputs.data);
                    return is_inside ? item.inputs.data[at] : 90 + at % 7;
                }};
    }

    Expression leaf() {
        if (below(loads_often_ ? 4 : 25) == 0) return load();
        if (!variables_.empty() && below(2) == 0) return variable(any_variable().index);
        return below(5) == 0 ? uniform() : query();
    }

    Expression expression(int depth) {
        if (depth <= 0 || below(6) == 0) return leaf();
        const Expression left = expression(depth - 1);
        const int shape = below(12);
        if (shape == 0) return cast(any_type(), left);
        const Type& type = arithmetic_type();
        const Expression right = shape <= 6 ? expression(depth - 1) : uniform();
        if (shape == 1) return choose(condition(), cast(type, left), cast(type, right));
        const std::string op = shape > 1 && shape < 6
                                   ? one_of({"+", "+", "-"})
                                   : one_of({"+", "-", "*", "*", "*", "/", "%", "&", "|", "^", "<<",
                                             ">>", "min", "max"});
        return combine(op, type, left, right);
    }

    Expression condition() {
        const std::array sides{expression(below(3)), below(3) == 0 ? expression(1) : uniform()};
        const std::string op = one_of({"<", "<", "<=", ">", ">=", "==", "!="});
        Expression test = cast(int_type, combine(op, arithmetic_type(), sides[0], sides[1]));
        if (below(4) != 0) return test;
        const Expression other = condition();
        const bool needs_both = below(2) == 0;
        return {fmt::format("({} {} {})", test.text, needs_both ? "&&" : "||", other.text),
                [=](WorkItem& item) {
                    return (test.value(item) != 0) == needs_both ? other.value(item)
                                                                 : Wide{!needs_both};
                }};
    }

    Statement access() {
        const Expression index = expression(below(4));
        const AccessForm& form =
            access_forms[below(3) != 0 ? below(2) : below(std::size(access_forms))];
        return {fmt::format(fmt::runtime(form.text), index.text) + "\n", [=](WorkItem& item) {
                    form.record(static_cast<std::int64_t>(index.value(item) * form.stride_bytes),
                                item.trace);
                    return Flow::onward;
                }};
    }

    Statement declare(const Type& type) {
        const Expression first = cast(type, below(3) == 0 ? uniform() : expression(below(3)));
        variables_.push_back({next_variable_++, type});
        if (hoists_) declarations_ += fmt::format("{} v{};\n", type.name, variables_.back().index);
        return assign(hoists_ ? "" : type.name, variables_.back().index, first);
    }

    Expression advance(const Variable& target, const std::string& op) {
        const Expression step = op.size() == 2 || below(2) == 0 ? literal(1 + below(2))
                                : below(3) == 0                 ? leaf()
                                                                : uniform();
        return cast(target.type, combine(op, arithmetic_type(), variable(target.index), step));
    }

    Statement loop(int depth) {
        const Statement start = declare(any_type());
        const Variable counter = variables_.back();
        const std::string op = one_of({"+", "+", "+", "+", "-", "-", "<<", ">>"});
        const Expression next = advance(counter, op);
        const std::string relation = op == "+" || op == "<<" ? one_of({"<", "<", "<", "<=", "!="})
                                                             : one_of({">", ">", ">=", "!="});
        const Expression bound = below(loads_often_ ? 2 : 3) == 0 ? expression(1) : uniform();
        const Expression test =
            below(10) == 0 ? condition()
                           : combine(relation, arithmetic_type(), variable(counter.index), bound);
        ++open_loops_;
        Statement body = block(depth - 1);
        if (below(4) == 0) body = sequence(exit(), body);
        --open_loops_;
        return sequence(start, repeat(test, counter.index, next, body, below(5) != 0));
    }

    Statement exit() {
        const Expression test = condition();
        const int kind = open_loops_ > 0 ? below(3) : 0;
        const Statement jumps[] = {jump("return;\n", Flow::returned), jump("break;\n", Flow::broke),
                                   jump("continue;\n", Flow::continued)};
        return branch(test, jumps[kind], jump("", Flow::onward));
    }

    Statement change() {
        if (variables_.empty() || below(2) == 0) return declare(any_type());
        const Variable target = any_variable();
        return assign("", target.index, advance(target, one_of({"+", "+", "-", "*"})));
    }

    Statement statement(int depth) {
        if (depth <= 0 || next_variable_ > 40) return access();
        const int shape = below(10);
        if (shape < 3) {
            const Statement first = loop(depth);
            return below(3) == 0 ? sequence(first, access()) : first;
        }
        if (shape < 6) {
            const Expression test = condition();
            const Statement taken = block(depth - 1);
            return branch(test, taken, below(3) == 0 ? block(depth - 1) : jump("", Flow::onward));
        }
        if (shape == 9) return access();
        const Statement first = shape == 6 ? exit() : change();
        return sequence(first, statement(depth - below(2)));
    }

    std::mt19937_64& random_;
    /// Clang gives a loop one exit when its scope has variables, and otherwise one for each jump.
    bool hoists_;
    bool loads_often_;
    std::string declarations_ = "int sum = 0;\n";
    std::vector<Variable> variables_;
    int next_variable_ = 3;
    int open_loops_ = 0;
};

Trace run_launch(const Statement& body, const Inputs& inputs) {
    Trace trace;
    const GroupRange& groups = inputs.groups;
    const std::uint64_t width = groups.local_size[0];
    const std::uint64_t height = groups.local_size[1];
    for (auto y = groups.first_group[1] * height; y < groups.end_group[1] * height; ++y) {
        for (auto x = groups.first_group[0] * width; x < groups.end_group[0] * width; ++x) {
            WorkItem item{inputs, trace, {x / width, y / height}, {x % width, y % height}};
            std::ranges::copy(inputs.scalars, item.variables.begin());
            if (trace.complete) body.run(item);
        }
    }
    return trace;
}

}  // namespace

GeneratedBody generate_body(std::mt19937_64& random) {
    const Statement body = Generator(random).body();
    return {body.text, [=](const Inputs& inputs) { return run_launch(body, inputs); }};
}

Inputs generate_inputs(std::mt19937_64& random) {
    const auto number = [&] {
        constexpr std::int32_t edges[] = {INT32_MAX, INT32_MIN, 1 << 30, 65535, 255, 127, -1, 0};
        const auto near = static_cast<std::uint32_t>(random() % 5 - 2);
        if (random() % 8 == 0) return static_cast<std::int32_t>(edges[random() % 8] + near);
        return static_cast<std::int32_t>(1 + random() % 24);
    };
    Inputs inputs;
    std::ranges::generate(inputs.scalars, number);
    const bool has_edges = random() % 4 == 0;
    for (std::int32_t& element : inputs.data) {
        element = has_edges ? number() : static_cast<std::int32_t>(random() % 40);
    }
    if (random() % 2 == 0) std::ranges::sort(inputs.data);
    GroupRange& groups = inputs.groups;
    groups.dimensions = 1 + random() % 2;
    for (unsigned axis = 0; axis < groups.dimensions; ++axis) {
        groups.global_offset[axis] = random() % 4 == 0 ? static_cast<std::uint32_t>(number()) : 0;
        groups.local_size[axis] = 1 + random() % (axis == 0 ? 12 : 3);
        groups.first_group[axis] = random() % 3;
        groups.end_group[axis] = groups.first_group[axis] + 1 + random() % (axis == 0 ? 4 : 2);
        groups.whole_group_count[axis] = groups.end_group[axis] + random() % 3;
    }
    return inputs;
}

}  // namespace yoke::compiler
