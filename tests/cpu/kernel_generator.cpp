#include "tests/cpu/kernel_generator.hpp"

#include <random>

namespace yoke::compiler {
namespace {

constexpr std::size_t outputs_per_item = 4;

constexpr std::array<std::size_t, 3> local_sizes[] = {
    {1, 1, 1},   {5, 1, 1},  {8, 1, 1}, {13, 1, 1}, {32, 1, 1}, {45, 1, 1}, {64, 1, 1},
    {128, 1, 1}, {16, 4, 1}, {7, 3, 1}, {1, 16, 1}, {2, 9, 1},  {8, 2, 2},  {3, 2, 5}};

/// `a`, `b`, `c`, `v` and `p` are a work-item's own, and `u` and `w` are the same for a whole
/// group. Work-items read one local array and write their own element of the other; a barrier
/// stands on either side of every write to the first. Operands are drawn inside braces or in
/// statements of their own, so that a seed means the same to every compiler.
class Generator {
public:
    explicit Generator(std::uint32_t seed) : random_(seed) {}

    GeneratedKernel run() {
        Launch launch{.local_size = local_sizes[below(std::size(local_sizes))]};
        launch.dimensions = launch.local_size[2] > 1 ? 3 : launch.local_size[1] > 1 ? 2 : 1;
        std::size_t items = 1;
        for (cl_uint axis = 0; axis < launch.dimensions; ++axis) {
            launch.global_size[axis] = launch.local_size[axis] * (1 + below(axis == 0 ? 3 : 2));
            launch.offset[axis] = below(2) * below(20);
            items *= launch.global_size[axis];
        }
        has_barriers_ = below(5) > 0;
        skips_barriers_ = has_barriers_ && below(3) == 0;
        std::string body =
            "\nlocal uint shared[128], own[128], counts[4];\n"
            "uint a = in[g % 1024], b = l, c = 7, u = group, w = in[group], p[5] = {1, 2, l, 4, "
            "a};\n"
            "uint4 v = (uint4)(a, b, 3, g);\n";
        if (has_barriers_)
            body +=
                "shared[l] = own[l] = a; if (l == 0) counts[0] = counts[1] = counts[2] = counts[3] "
                "= 0;\nSYNC;\n";
        body += block(3, true, 5);
        body +=
            "out[4 * g] = a ^ u; out[4 * g + 1] += b + w; out[4 * g + 2] = c + p[a % 5];\n"
            "out[4 * g + 3] = v.x + 3 * v.y + 5 * v.z + 7 * v.w;";
        return {body, launch, items * outputs_per_item, skips_barriers_};
    }

private:
    std::size_t below(std::size_t end) { return random_() % end; }
    std::string any_of(const std::vector<std::string>& choices) {
        return choices[below(choices.size())];
    }

    /// Fills each `@` with a work-item's expression, `$` with a uniform one, `?` with a work-item's
    /// condition, `#` with a small number and `~` with a variable.
    std::string fill(const std::string& pattern, int depth = 2) {
        std::string text;
        for (const char letter : pattern) {
            switch (letter) {
                case '@': text += expression(depth - 1); break;
                case '$': text += uniform(depth - 1); break;
                case '?': text += condition(depth - 1); break;
                case '`': text += '?'; break;
                case '#': text += std::to_string(1 + below(9)) + 'u'; break;
                case '~': text += any_of({"a", "b", "c"}); break;
                default: text += letter;
            }
        }
        return text;
    }

    std::string uniform(int depth) {
        if (depth <= 0) return fill(any_of({"u", "w", "#", "group", "N"}));
        return fill(any_of({"($ + $)", "($ * $)", "($ >> #)", "in[$ % 1024]", "($ % #)", "u"}),
                    depth);
    }

    std::string expression(int depth) {
        if (depth <= 0) {
            return fill(any_of({"~", "~", "l", "g", "$", "v.y", "p[2]", "(uint)get_global_id(0)",
                                "(uint)get_local_id(0)", "(uint)get_global_id(1)"}),
                        1);
        }
        if (has_barriers_ && below(4) == 0) {
            return fill(any_of({"shared[@ % N]", "shared[N - 1 - l]", "shared[$ % N]", "own[l]"}),
                        depth);
        }
        return fill(any_of({"(@ + @)", "(@ - @)", "(@ * @)", "(@ ^ @)", "(@ >> #)", "(@ / (@ | 1))",
                            "(@ % #)", "(? ` @ : @)", "min(@, @)", "in[@ % 1024]", "in[l + #]",
                            "in[# * l % 1024]", "p[@ % 5]", "p[$ % 5]", "(uint)(char)@",
                            "(uint)((float)(@ % 100) * 0.5f)", "(uint)((ulong)@ * @ >> 20)"}),
                    depth);
    }

    std::string condition(int depth) {
        return fill(
            any_of({"(@ & 1)", "(@ < @)", "(l < $ % 40)", "(l == 0)", "(get_local_id(0) < $ % 40)",
                    "((int)get_local_id(0) * 2 + 1 < (int)($ % 90))", "(l >= 16)", "($ & 1)",
                    "((int)@ > 0)", "(get_global_id(0) < $ % 64)"}),
            depth + 1);
    }

    std::string simple_statement() {
        if (has_barriers_ && below(5) == 0) return fill(any_of({"own[l] += @;", "own[l] = @;"}));
        return fill(any_of({"~ = @;", "~ += @;", "~ ^= @;", "~ = ~ * 3 + @;", "p[@ % 5] += @;",
                            "v = v.yzwx + @;", "v.z = @;", "v += vload4(@ % 200, in);",
                            "v = select(v, v.wzyx * 3, v % 7 > (uint4)(@ % 7));",
                            "v ^= convert_uint4(sqrt(convert_float4(v % 9)) + 0.25f);",
                            "~ += in[min(v.xy + (uint2)(l, 1), 900u).x] + (v / (v.zzxy | 1)).w;",
                            "out[4 * g + 1] += @;", "{ uint t = a; a = b; b = t; }"}),
                    3);
    }

    std::string exchange() {
        return fill(
            any_of({"SYNC; shared[l] = @; SYNC;", "SYNC; shared[N - 1 - l] = own[l] + ~; SYNC;",
                    "{ bool t = ?; SYNC; if (t) shared[l] += ~; } SYNC;", "SYNC;",
                    "w += shared[$ % N];",
                    "if (?) atomic_add(&counts[@ % 4], @); SYNC; ~ += counts[l % 4]; SYNC;",
                    "SYNC; if (get_local_id(0) < $ % 40) shared[l] += ~; SYNC;",
                    "SYNC; shared[l] = in[g % 512 + #]; SYNC; ~ += shared[N - 1 - l];"}),
            1);
    }

    std::string loop(int depth, bool is_common) {
        const std::string head = any_of(
            is_common
                ? std::vector<std::string>{"for (uint I = 0, E = $ % 4; I < E; ++I) { u += I;",
                                           "for (uint I = 4; I > 0; I /= 2) { u ^= I;"}
                : std::vector<std::string>{"for (uint I = 0, E = @ % 4; I < E; ++I) { ~ += I;",
                                           "for (uint I = l; I < 50; I += N + 7) { ~ += in[I];",
                                           "for (uint I = 0; I < 3; ++I) { ~ ^= I;"});
        std::string text;
        for (const char letter : fill(head)) {
            text += letter == 'I' || letter == 'E' ? letter + std::to_string(depth)
                                                   : std::string(1, letter);
        }
        text += '\n' + block(depth - 1, is_common, 2);
        if (below(2) == 0) {
            text += fill(is_common ? "if ($ % 3 == 0) " : "if (?) ");
            text += any_of({"break;\n", "continue;\n"});
            text += block(depth - 1, is_common, 1);
        }
        return text + '}';
    }

    std::string branch(int depth, bool is_common) {
        std::string text = fill(is_common ? "if ($ & 1) {\n" : "if (?) {\n");
        text += block(depth - 1, is_common, 2);
        if (below(2) == 0) text += "} else {\n" + block(depth - 1, is_common, 2);
        return text + '}';
    }

    /// `is_common`: the whole group comes here together.
    std::string statement(int depth, bool is_common) {
        switch (below(depth > 0 ? 9 : 5)) {
            case 0:
            case 1: return is_common && has_barriers_ ? exchange() : simple_statement();
            case 2: return is_common ? fill(any_of({"u = $;", "w += $;"}), 3) : simple_statement();
            case 3:
            case 4: return simple_statement();
            case 5: return branch(depth, is_common);
            case 6: return loop(depth, is_common);
            case 7: return below(2) == 0 ? branch(depth, false) : loop(depth, false);
            default:
                return is_common || !has_barriers_ || skips_barriers_ ? early_return()
                                                                      : branch(depth, false);
        }
    }

    std::string early_return() {
        return fill(has_barriers_ && !skips_barriers_
                        ? "if ($ % 16 == 9) { out[4 * g] = @; return; }"
                        : "if (? && ?) { out[4 * g] = @; return; }");
    }

    std::string block(int depth, bool is_common, std::size_t count) {
        std::string text;
        for (count += below(2); count > 0; --count) text += statement(depth, is_common) + '\n';
        return text;
    }

    std::mt19937 random_;
    bool has_barriers_ = false;
    bool skips_barriers_ = false;
};

}  // namespace

GeneratedKernel generate_kernel(std::uint32_t seed) {
    return Generator(seed).run();
}

}  // namespace yoke::compiler
