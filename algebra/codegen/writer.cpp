#include "algebra/codegen/writer.hpp"

#include <fmt/args.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace yoke::algebra {
namespace {

constexpr Index max_fixed_size = 64;

std::string real_literal(double number, Type type) {
    const char* const widening = type == Type::f64 ? "(double)" : "";
    if (std::isnan(number)) return fmt::format("({}NAN)", widening);
    if (std::isinf(number)) return fmt::format("({}{}INFINITY)", number < 0 ? "-" : "", widening);
    return fmt::format("({:a}{})", number, type == Type::f32 ? "f" : "");
}

/// The least number has no literal of its own type.
std::string signed_literal(std::int64_t number, const char* suffix) {
    if (number >= 0) return fmt::format("{}{}", number, suffix);
    return fmt::format("({}{} - 1)", number + 1, suffix);
}

std::string cast_format(Type from, Type to) {
    if (to == Type::boolean) return "{} != 0";
    if (is_real(from) && !is_real(to)) return fmt::format("convert_{}_sat({{}})", name_of(to));
    return fmt::format("({}){{}}", name_of(to));
}

/// Integer division by zero gives zero, and the least number over -1 wraps. Neither may trap.
std::string division_format(Op op, const Expr& divisor) {
    const char sign = op == Op::divide ? '/' : '%';
    if (is_real(divisor.type)) return op == Op::divide ? "{} / {}" : "fmod({}, {})";
    const char first = divisor.text.front();
    if (divisor.is_literal && first >= '1' && first <= '9')
        return fmt::format("{{}} {} {{}}", sign);
    if (!is_signed_integer(divisor.type)) {
        return fmt::format("{{1}} == 0 ? 0 : {{0}} {} ({{1}} == 0 ? 1 : {{1}})", sign);
    }
    const std::string by_minus_one =
        op == Op::divide ? fmt::format("({0})(0 - (u{0}){{0}})", name_of(divisor.type)) : "0";
    return fmt::format(
        "{{1}} == 0 ? 0 : {{1}} == -1 ? {} : {{0}} {} ({{1}} == 0 || {{1}} == -1 ? 1 : {{1}})",
        by_minus_one, sign);
}

std::string format_of(Op op, Type type, const Exprs& operands) {
    const bool is_truth = type == Type::boolean;
    switch (op) {
        case Op::cast: return cast_format(operands[0].type, type);
        case Op::bits_of: return fmt::format("as_{}({{}})", name_of(type));
        case Op::select: return "{} ? {} : {}";
        case Op::add: return "{} + {}";
        case Op::subtract: return "{} - {}";
        case Op::multiply: return "{} * {}";
        case Op::divide:
        case Op::remainder: return division_format(op, operands[1]);
        case Op::bit_and: return "{} & {}";
        case Op::bit_or: return "{} | {}";
        case Op::bit_xor: return "{} ^ {}";
        case Op::shift_left: return "{} << {}";
        case Op::shift_right: return "{} >> {}";
        case Op::equal: return "{} == {}";
        case Op::not_equal: return "{} != {}";
        case Op::less: return "{} < {}";
        case Op::less_equal: return "{} <= {}";
        case Op::negate: return "-{}";
        case Op::bit_not: return is_truth ? "!{}" : "~{}";
        case Op::min: return is_real(type) ? "fmin({}, {})" : is_truth ? "{} & {}" : "min({}, {})";
        case Op::max: return is_real(type) ? "fmax({}, {})" : is_truth ? "{} | {}" : "max({}, {})";
        case Op::abs: return is_real(type) ? "fabs({})" : "abs({})";
        case Op::pow: return "pow({}, {})";
        case Op::atan2: return "atan2({}, {})";
        default: break;
    }
    constexpr std::array functions{"sqrt", "rsqrt", "exp",   "log", "sin",
                                   "cos",  "tanh",  "floor", "ceil"};
    return functions.at(static_cast<int>(op) - static_cast<int>(Op::sqrt)) + std::string("({})");
}

}  // namespace

const char* name_of(Type type) {
    constexpr std::array names{"bool", "uchar", "int", "uint", "long", "ulong", "float", "double"};
    return names[static_cast<int>(type)];
}

const char* stored_name_of(Type type) {
    return name_of(type == Type::boolean ? Type::u8 : type);
}

void Writer::add_line(Scope* scope, const std::string& text) {
    scope->text.append(4 * (scope->depth + 1), ' ').append(text).push_back('\n');
}

void Writer::close(Scope* scope, const std::string& header) {
    add_line(scope->outer, header + " {");
    scope->outer->text += scope->text;
    add_line(scope->outer, "}");
}

void Writer::repeat(Scope* outer, const Expr& begin, const Expr& end, Index step,
                    const LoopBody& write_body, int unrolling) {
    Scope* const loop = open(outer);
    const Expr k = counter(loop);
    write_body(loop, k);
    if (unrolling != 0) line(outer, "#pragma unroll {}", unrolling);
    close(loop, fmt::format("for (int {0} = {1}; {0} < {2}; {0} += {3})", k, begin, end, step));
}

Expr Writer::compute(Type type, std::string_view format, const Exprs& operands) {
    Scope* scope = top();
    fmt::dynamic_format_arg_store<fmt::format_context> names;
    for (const Expr& operand : operands) {
        if (operand.scope->depth > scope->depth) scope = operand.scope;
        names.push_back(operand.text);
    }
    const std::string text = fmt::vformat(format, names);
    std::string& name = scope->names[name_of(type) + text];
    if (name.empty()) name = snapshot(scope, type, text).text;
    return {name, type, scope};
}

Expr Writer::apply(Op op, Type result, const Exprs& operands) {
    return compute(result, format_of(op, result, operands), operands);
}

Expr Writer::snapshot(Scope* scope, Type type, const std::string& text) {
    Expr copy{fresh_name("v"), type, scope};
    line(scope, "const {} {} = {};", name_of(type), copy, text);
    return copy;
}

Expr Writer::variable(Scope* scope, const Expr& initial) {
    Expr made{fresh_name("total"), initial.type, scope};
    line(scope, "{} {} = {};", name_of(initial.type), made, initial);
    return made;
}

Expr Writer::literal(Type type, std::uint64_t bits) {
    const auto low = static_cast<std::uint32_t>(bits);
    std::string text;
    switch (type) {
        case Type::boolean: text = bits != 0 ? "true" : "false"; break;
        case Type::u8: text = fmt::format("(uchar){}", bits); break;
        case Type::i32: text = signed_literal(static_cast<std::int32_t>(low), ""); break;
        case Type::u32: text = fmt::format("{}u", bits); break;
        case Type::i64: text = signed_literal(static_cast<std::int64_t>(bits), "L"); break;
        case Type::u64: text = fmt::format("{}UL", bits); break;
        case Type::f32: text = real_literal(std::bit_cast<float>(low), type); break;
        case Type::f64: text = real_literal(std::bit_cast<double>(bits), type); break;
    }
    return {text, type, top(), true};
}

std::string Writer::parameter(Binding binding, const std::string& type, const char* stem) {
    const std::size_t place = std::ranges::find(bindings_, binding) - bindings_.begin();
    std::string name = stem + std::to_string(place);
    if (place == bindings_.size()) {
        bindings_.push_back(binding);
        parameters_ += fmt::format("{}\n        {} {}", place == 0 ? "" : ",", type, name);
    }
    return name;
}

Expr Writer::size(Index number) {
    if (number <= max_fixed_size) return fixed(number);
    return {parameter({Binding::Source::size, no_vertex, number}, "int", "n"), Type::i32, top()};
}

Expr Writer::argument(Binding binding, Type type) {
    const Expr passed{parameter(binding, stored_name_of(type), "a"), type, top()};
    return type == Type::boolean ? compute(type, "{} != 0", {passed}) : passed;
}

Expr Writer::pointer(Binding binding, Type type, bool is_written) {
    const std::string declared =
        fmt::format("global {}{}* restrict", is_written ? "" : "const ", stored_name_of(type));
    return {parameter(binding, declared, is_written ? "out" : "in"), type, top()};
}

std::string Writer::local_array(Type type, Index count) {
    std::string name = fresh_name("shared");
    local_arrays_ += fmt::format("    local {} {}[{}] __attribute__((aligned(16)));\n",
                                 stored_name_of(type), name, count);
    local_bytes_ += count * bytes_of(type);
    return name;
}

Expr Writer::offset(Shape shape, const Expr& row, const Expr& column) {
    if (shape.columns == 1) return row;
    if (shape.rows == 1) return column;
    const Expr width = size(shape.columns);
    const Expr start = shape.size() <= max_extent
                           ? index("{} * {}", {row, width})
                           : compute(Type::i64, "(long){} * {}", {row, width});
    return compute(start.type, "{} + {}", {start, column});
}

Launch Writer::finish(const std::string& title) {
    const std::string rest =
        fmt::format("({}) {{\n{}{}}}\n", parameters_, local_arrays_, top()->text);
    const std::string name =
        fmt::format("{}_{:06x}", title, std::hash<std::string>{}(rest)&0xffffff);
    const char* const extension = rest.find("double") == std::string::npos
                                      ? ""
                                      : "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    return {name,
            fmt::format("{}__attribute__((reqd_work_group_size({}, {}, {})))\nkernel void {}{}",
                        extension, group[0], group[1], group[2], name, rest),
            bindings_, items, group};
}

}  // namespace yoke::algebra
