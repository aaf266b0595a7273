#include "algebra/graph/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace yoke::algebra {
namespace {

constexpr std::size_t max_instructions = 20'000;
constexpr std::size_t max_fields = 32;
constexpr std::size_t max_arguments = 32;
/// A chain of this length is evaluated, so that a loop's graph cannot grow without end.
constexpr int max_lazy_depth = 128;
/// Unless its matrices are larger than this. They may then reach the depth that the stack allows.
constexpr double max_forced_bytes = 1 << 30;
constexpr int max_depth = 1024;

thread_local Trace* innermost = nullptr;

std::uint32_t next_serial() {
    static std::atomic<std::uint32_t> count = 0;
    return (count++ << 1) | 1;
}

Term one_of(Type type) {
    if (type == Type::f32) return {type, 0, std::bit_cast<std::uint32_t>(1.0F)};
    return {type, 0, type == Type::f64 ? std::bit_cast<std::uint64_t>(1.0) : 1};
}

Term identity_of(Reducer::Kind kind, Type type) {
    using enum Reducer::Kind;
    if (kind == minimum || kind == maximum) return extreme_of(type, kind == minimum);
    return kind == times || kind == logical_and ? one_of(type) : Term{type};
}

Op op_of(Reducer::Kind kind) {
    switch (kind) {
        case Reducer::Kind::plus: return Op::add;
        case Reducer::Kind::times: return Op::multiply;
        case Reducer::Kind::minimum: return Op::min;
        case Reducer::Kind::maximum: return Op::max;
        case Reducer::Kind::logical_or: return Op::bit_or;
        default: return Op::bit_and;
    }
}

int depth_after(const char* name, const std::vector<Array>& inputs) {
    int depth = 0;
    for (const Array& input : inputs) {
        if (input->depth >= max_lazy_depth && input->bytes() <= max_forced_bytes) {
            untyped::evaluate({&input, 1});
        }
        depth = std::max<int>(depth, input->depth + 1);
    }
    if (depth > max_depth) {
        refuse(name, fmt::format("over {} operations on large matrices follow one another; "
                                 "evaluate some",
                                 max_depth));
    }
    return depth;
}

}  // namespace

std::string to_string(Shape shape) {
    return fmt::format("{}x{}", shape.rows, shape.columns);
}

void refuse(const char* operation, const std::string& reason) {
    throw Error(fmt::format("{}: {}", operation, reason));
}

void require_valid(const char* operation, Shape shape) {
    if (std::min(shape.rows, shape.columns) >= 0 &&
        std::max(shape.rows, shape.columns) <= max_extent)
        return;
    refuse(operation,
           fmt::format("{} is no shape: each side is from 0 to {}", to_string(shape), max_extent));
}

Term extreme_of(Type type, bool is_greatest) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const double real = is_greatest ? infinity : -infinity;
    if (type == Type::f64) return {type, 0, std::bit_cast<std::uint64_t>(real)};
    if (type == Type::f32) return {type, 0, std::bit_cast<std::uint32_t>(static_cast<float>(real))};
    const std::uint64_t ones = type == Type::boolean ? 1 : ~0ULL >> (64 - 8 * bytes_of(type));
    if (is_signed_integer(type)) return {type, 0, is_greatest ? ones / 2 : ones / 2 + 1};
    return {type, 0, is_greatest ? ones : 0};
}

Trace::Trace(const char* name, Shape domain)
    : name_(name), outer_(innermost), serial_(next_serial()) {
    require_valid(name, domain);
    recipe_.domain = domain;
    recipe_.code.reserve(16);
    links_.reserve(16);
    innermost = this;
}

Trace::~Trace() {
    innermost = outer_;
}

Trace& Trace::current() {
    if (!innermost) throw Error("a Value can be computed with only inside an operator");
    return *innermost;
}

Term Trace::add(const Instruction& instruction) {
    const Id latest = std::ranges::max(instruction.operands);
    Id& last = latest == absent ? last_leaf_ : links_[latest].last_user;
    Id id = last;
    while (id != absent && recipe_.code[id] != instruction) id = links_[id].previous_sibling;
    if (id == absent) {
        if (recipe_.code.size() == max_instructions) {
            refuse(name_, fmt::format("an operator has over {} steps", max_instructions));
        }
        id = static_cast<Id>(recipe_.code.size());
        recipe_.code.push_back(instruction);
        const Id previous = std::exchange(last, id);
        links_.push_back({.previous_sibling = previous});
    }
    return {instruction.type, serial_, static_cast<std::uint64_t>(id)};
}

Term Trace::literal(Term host) {
    return add({.op = Op::literal, .type = host.type, .detail = host.bits});
}

Term Trace::argument(Term host) {
    // Numbers that happen to be equal are kept apart while there is room, since the code must not
    // depend on them.
    Terms& arguments = recipe_.arguments;
    std::size_t index = arguments.size();
    if (index < max_arguments) {
        arguments.push_back(host);
    } else {
        const auto is_same = [&](Term x) { return x.type == host.type && x.bits == host.bits; };
        index = std::ranges::find_if(arguments, is_same) - arguments.begin();
        if (index == arguments.size()) return literal(host);
    }
    return add({.op = Op::argument, .type = host.type, .detail = index});
}

Id Trace::id_of(Term term) {
    if (term.trace == 0) term = argument(term);
    if (term.trace != serial_) refuse(name_, "a Value has come from another operator");
    return static_cast<Id>(term.bits);
}

std::vector<Id> Trace::ids_of(const Terms& terms) {
    std::vector<Id> ids;
    ids.reserve(terms.size());
    for (const Term term : terms) ids.push_back(id_of(term));
    return ids;
}

bool Trace::is_literal(Term term, std::uint64_t bits) const {
    return term.trace == serial_ && recipe_.code[term.bits].op == Op::literal &&
           recipe_.code[term.bits].detail == bits;
}

Term Trace::apply(Op op, Type result, std::initializer_list<Term> operands) {
    const Term first = *operands.begin();
    if (op == Op::cast && first.type == result) return first;
    // This much folding shows whether `false` annuls a product's combining function.
    const auto is_zero = [&](Term term) { return is_literal(term, 0); };
    if (op == Op::bit_and && std::ranges::any_of(operands, is_zero)) return literal({result});
    Instruction instruction{op, result};
    std::ranges::transform(operands, instruction.operands.begin(),
                           [&](Term term) { return id_of(term); });
    return add(instruction);
}

Term Trace::apply(Op op, Term a, Term b) {
    const bool compares = op >= Op::equal && op <= Op::less_equal;
    return apply(op, compares ? Type::boolean : a.type, {a, b});
}

Terms Trace::select(Term condition, const Terms& a, const Terms& b) {
    Terms chosen;
    for (std::size_t i = 0; i < a.size(); ++i) chosen.push_back(select(condition, a[i], b[i]));
    return chosen;
}

std::uint32_t Trace::input_index(const Array& array) {
    std::vector<Array>& inputs = recipe_.inputs;
    const std::size_t index = std::ranges::find(inputs, array) - inputs.begin();
    if (index == inputs.size()) inputs.push_back(array);
    return index;
}

Terms Trace::load(const Array& array, Term row, Term column) {
    Instruction load{.op = Op::load,
                     .operands = {id_of(array->shape.rows == 1 ? index(0) : row),
                                  id_of(array->shape.columns == 1 ? index(0) : column), absent},
                     .detail = input_index(array)};
    Terms terms;
    for (const Type type : array->types) {
        load.type = type;
        terms.push_back(add(load));
        ++load.field;
    }
    return terms;
}

Terms Trace::identity(const Reducer& reducer, const Terms& sample) {
    using enum Reducer::Kind;
    const Reducer::Kind kind = reducer.kind;
    if (kind == custom) return reducer.identity;
    Terms terms;
    for (const Term term : sample) {
        const bool is_truth = term.type == Type::boolean;
        if (is_truth && (kind == plus || kind == times)) {
            refuse(name_, "plus and times take numbers; cast the bools");
        }
        if (!is_truth && (kind == logical_or || kind == logical_and)) {
            refuse(name_, "logical_or and logical_and take bools");
        }
        terms.push_back(literal(identity_of(kind, term.type)));
    }
    return terms;
}

Terms Trace::call(const Function& function, const Terms& left, const Terms& right) {
    Terms terms = function(joined(left, right));
    if (terms.size() != left.size()) refuse(name_, "a monoid must return what it takes");
    for (std::size_t i = 0; i < terms.size(); ++i) {
        terms[i] = apply(Op::cast, left[i].type, {terms[i]});
    }
    return terms;
}

Terms Trace::merge(const Reducer& reducer, const Terms& left, const Terms& right) {
    if (reducer.kind == Reducer::Kind::custom) return call(reducer.merge, left, right);
    Terms terms;
    for (std::size_t i = 0; i < left.size(); ++i) {
        terms.push_back(apply(op_of(reducer.kind), left[i], right[i]));
    }
    return terms;
}

void Trace::record(const Reducer& reducer, const Terms& values) {
    Terms left;
    Terms right;
    for (const Term value : values) {
        const auto field = static_cast<std::uint16_t>(left.size());
        left.push_back(add({Op::left, value.type, field}));
        right.push_back(add({Op::right, value.type, field}));
    }
    recipe_.identity = ids_of(identity(reducer, values));
    recipe_.merged = ids_of(merge(reducer, left, right));
    recipe_.stepped = reducer.step ? ids_of(call(reducer.step, left, right)) : recipe_.merged;
}

Array Trace::finish_fold(Index length, const Terms& values, const Reducer& reducer) {
    if (length == 0) {
        recipe_.role = Form::Role::other;
        recipe_.begin = recipe_.end = absent;
        return finish_map(identity(reducer, values));
    }
    recipe_.length = length;
    recipe_.longest = std::max(recipe_.longest, length);
    return finish(Kind::fold, recipe_.domain, values, &reducer);
}

Array Trace::finish(Kind kind, Shape shape, const Terms& values, const Reducer* reducer) {
    if (values.empty() || values.size() > max_fields) {
        refuse(name_,
               fmt::format("an element has 1 to {} numbers, not {}", max_fields, values.size()));
    }
    if (reducer) record(*reducer, values);
    auto node = std::make_shared<Node>();
    node->name = name_;
    node->shape = shape;
    for (const Term value : values) node->types.push_back(value.type);
    recipe_.kind = kind;
    recipe_.values = ids_of(values);
    if (shape.size() == 0) return node;
    node->depth = depth_after(name_, recipe_.inputs);
    node->recipe = std::move(recipe_);
    return node;
}

Term untyped::apply(Op op, Type result, std::initializer_list<Term> operands) {
    return Trace::current().apply(op, result, operands);
}

Term untyped::literal(Term host) {
    return Trace::current().literal(host);
}

Terms untyped::element_at(const Array& array, Term row, Term column) {
    Trace& trace = Trace::current();
    const Shape shape = array->shape;
    const Shape domain = trace.recipe().domain;
    if (shape.size() == 0 && domain.size() != 0) {
        refuse("at", fmt::format("a {} matrix has no element", to_string(shape)));
    }
    const auto clamped = [&](Term index, Index extent) {
        if (extent == 1) return index;
        // A work-item's own indices need no clamp, and without one the kernel fuses better.
        const auto is_own = [&](Term own) {
            return index.trace == own.trace && index.bits == own.bits;
        };
        if (is_own(trace.row()) && domain.rows <= extent) return index;
        if (is_own(trace.column()) && domain.columns <= extent) return index;
        return trace.apply(Op::min, trace.apply(Op::max, index, trace.index(0)),
                           host_index(extent - 1));
    };
    const Term safe_row = clamped(row, shape.rows);
    return trace.load(array, safe_row, clamped(column, shape.columns));
}

}  // namespace yoke::algebra
