#pragma once

#include <fmt/format.h>

#include <deque>
#include <unordered_map>

#include "algebra/codegen/launch.hpp"

namespace yoke::algebra {

/// A block of statements. An inner one joins it when that is closed, so what is added to the outer
/// block meanwhile comes first: that is how invariants leave loops.
struct Scope {
    Scope* outer = nullptr;
    int depth = 0;
    std::string text;
    std::unordered_map<std::string, std::string> names;  ///< Of what has been computed here.
};

/// A name or a literal, and the outermost scope that has it.
struct Expr {
    std::string text;
    Type type = Type::i32;
    Scope* scope = nullptr;
    bool is_literal = false;
};

using Exprs = std::vector<Expr>;

/// The name of a type in private variables, and in memory.
const char* name_of(Type type);
const char* stored_name_of(Type type);

/// Builds the text and the arguments of one kernel.
class Writer {
public:
    Writer() = default;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    Scope* top() { return &scopes_.front(); }
    Scope* open(Scope* outer) { return &scopes_.emplace_back(Scope{outer, outer->depth + 1}); }
    void close(Scope* scope, const std::string& header);

    using LoopBody = std::function<void(Scope* loop, const Expr& counter)>;
    void repeat(Scope* outer, const Expr& begin, const Expr& end, Index step,
                const LoopBody& write_body, int unrolling = 0);

    template <class... Parts>
    void line(Scope* scope, fmt::format_string<const Parts&...> format, const Parts&... parts) {
        add_line(scope, fmt::format(format, parts...));
    }
    void barrier(Scope* scope) { add_line(scope, "barrier(CLK_LOCAL_MEM_FENCE);"); }

    /// A pure function of `operands`, whose names fill the format. It is computed once, in the
    /// outermost scope that has them all.
    Expr compute(Type type, std::string_view format, const Exprs& operands = {});
    Expr index(std::string_view format, const Exprs& operands = {}) {
        return compute(Type::i32, format, operands);
    }
    Expr apply(Op op, Type result, const Exprs& operands);

    /// A copy of what `text` is at this point.
    Expr snapshot(Scope* scope, Type type, const std::string& text);
    Expr variable(Scope* scope, const Expr& initial);
    /// For a loop's header to declare.
    Expr counter(Scope* loop) { return {fresh_name("k"), Type::i32, loop}; }

    Expr literal(Type type, std::uint64_t bits);
    Expr fixed(Index number) { return literal(Type::i32, static_cast<std::uint32_t>(number)); }
    /// Small ones are compiled in. Others are arguments, so that one kernel serves many shapes.
    Expr size(Index number);
    Expr argument(Binding binding, Type type);
    Expr pointer(Binding binding, Type type, bool is_written);
    std::string local_array(Type type, Index count);
    Index local_bytes() const { return local_bytes_; }

    /// The place of an element in a buffer of that shape.
    Expr offset(Shape shape, const Expr& row, const Expr& column);

    /// The kernel's name is `title` and a hash of its text.
    Launch finish(const std::string& title);

    std::array<std::size_t, 3> items{1, 1, 1};
    std::array<std::size_t, 3> group{1, 1, 1};

private:
    void add_line(Scope* scope, const std::string& text);
    std::string fresh_name(const char* stem) { return stem + std::to_string(name_count_++); }
    std::string parameter(Binding binding, const std::string& type, const char* stem);

    std::deque<Scope> scopes_{1};
    std::vector<Binding> bindings_;
    std::string parameters_;
    std::string local_arrays_;
    Index local_bytes_ = 0;
    int name_count_ = 0;
};

}  // namespace yoke::algebra

template <>
struct fmt::formatter<yoke::algebra::Expr> : formatter<string_view> {
    auto format(const yoke::algebra::Expr& expr, format_context& context) const {
        return formatter<string_view>::format(expr.text, context);
    }
};
