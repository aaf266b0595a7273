#include "compiler/summary/footprint.hpp"
#include "tests/compiler/compiler_fixture.hpp"

namespace yoke::compiler {
namespace {

using Ranges = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
const Ranges everything{{0, 4096}};

/// A kernel whose writes no analysis can bound, with `opening` on its second line.
std::string scatter(const std::string& opening, const std::string& name = "k") {
    return "kernel void " + name + "(global int* a) {\n" + opening +
           "\n a[(int)sqrt((float)get_global_id(0) * get_global_id(0))] = 1; }\n";
}

class Directives : public CompilerTest {
protected:
    CompilerClient client_with_file() const {
        return {executable, {folder / "cache"}, dialect, file};
    }

    /// The bytes that the second of four groups may write through the only argument.
    Ranges writes(const CompiledProgram& program, const std::string& name = "k") const {
        const ArgumentValue buffer{.buffer_size_bytes = 4096};
        const GroupRange groups{.local_size = {8, 1, 1},
                                .whole_group_count = {4, 1, 1},
                                .first_group = {1, 0, 0},
                                .end_group = {2, 1, 1}};
        const auto footprints =
            evaluate_footprints(client_with_file().analyse(program, name), {&buffer, 1}, groups);
        Ranges ranges;
        for (const auto& [offset, length, repeats] : footprints.at(0).may_write) {
            ranges.emplace_back(offset, offset + length);
        }
        return ranges;
    }

    std::vector<Directive> file;
};

TEST_F(Directives, BoundWhatAnalysisCannotAndSeeMacros) {
    EXPECT_EQ(writes(built(scatter(""))), everything);
    const CompiledProgram program = built(
        "#define writes 3\n#define OWN(p) _Pragma(\"yoke writes(a, FIRST, FIRST + N)\")\n"
        "#define FIRST get_group_id(0) * get_local_size(0)\n" +
            scatter("OWN(a)\n#pragma OPENCL FP_CONTRACT OFF"),
        "-DN=8 -Werror");
    EXPECT_EQ(program.log, "");
    EXPECT_EQ(writes(program), (Ranges{{32, 64}}));
}

TEST_F(Directives, MayGiveSeveralRangesAndSurviveABinary) {
    const CompiledProgram program =
        built(scatter("#pragma yoke writes(a, min(8, 9), 16);\n"
                      "#pragma yoke writes(a, 100, get_num_groups(0) >= 4 ? 101 : 102)"));
    EXPECT_EQ(writes(built(program.whole_source, program.member_options)),
              (Ranges{{32, 64}, {400, 404}}));
}

TEST_F(Directives, KeepTheirOwnUnitsNamesThroughALink) {
    std::vector<Unit> units;
    for (const std::string end : {"16", "24"}) {
        const std::string source =
            "enum { end = " + end + " };\n" +
            scatter("#pragma yoke writes(a, 8, end)\n#pragma OPENCL FP_CONTRACT OFF", "k" + end) +
            scatter("#pragma yoke writes(a, 8, unknown)", "bad" + end);
        const Translation object = client().compile(source, "", {});
        EXPECT_THAT(object.program.log, HasSubstr("ignoring the directives of 'bad" + end));
        units.push_back(object.units.at(0));
    }
    const CompiledProgram program = client().link(units, "").program;
    EXPECT_EQ(writes(program, "k16"), (Ranges{{32, 64}}));
    EXPECT_EQ(writes(program, "k24"), (Ranges{{32, 96}}));
    EXPECT_EQ(writes(program, "bad24"), everything);
}

TEST_F(Directives, InAFileReplaceThePragmasAndAreNotKeptInTheProgram) {
    file = {{"other", "writes(a, 0, 1)", "side", 3}, {"k", "writes(a,8,20)", "side", 5}};
    const CompiledProgram program =
        client_with_file().build(scatter("#pragma yoke writes(a, 0, 2)"), "");
    EXPECT_EQ(program.log, "");
    EXPECT_EQ(writes(program), (Ranges{{32, 80}}));
    file[1].text = "writes(a, 8, 21)";
    EXPECT_EQ(writes(program), (Ranges{{32, 84}}));
    file[1].text = "writes(a, 8, N)";
    EXPECT_EQ(
        client_with_file().build(scatter(""), "-DN=1").log,
        "warning: ignoring the directives of 'k': side:5: use of undeclared identifier 'N'\n");
    EXPECT_EQ(writes(program), (Ranges{{0, 8}}));
}

TEST_F(Directives, AreAllIgnoredWithAWarningIfOneIsMalformed) {
    const std::pair<std::string, std::string> faults[] = {
        {"", "expected reads("},
        {"write(a, 0, 1)", "expected reads("},
        {"writes(a, 0)", "expected reads("},
        {"writes(a, , 1)", "expected reads("},
        {"writes(a, 0, 1) reads(a, 0, 1)", "brackets do not match"},
        {"writes(b, 0, 1)", "'b' is not one of its global or constant pointers"},
        {"writes(a, 0, 1.5f)", "invalid operands"},
        {"writes(a, a, 1)", "invalid operands"},
        {"writes(a, 0, 1 +)", "expected expression"},
        {"writes(a, 0, *a++)", "'++' is not allowed"},
        {"writes(a, 0, *a = 1)", "an assignment"},
        {"writes(a, 0, ({ 1; }))", "'{' is not allowed"},
        {"writes(a, 0, 'x)", "expected reads("},
        {"writes(a, 0, atomic_inc(a))", "may have an effect"},
        {"writes(a, 0, own())", "not a built-in"},
        {"writes(a, 0, TWO(1))", "'TWO'"},
        {"writes(a, 0, TWO(1", "expected reads("},
        {"writes(a, 0, " + std::string(2000, '(') + '1' + std::string(2001, ')'), "nesting"},
        {"writes(a, 0, 1" + std::string(20'000, '0') + ')', "longer than the limit"},
    };
    for (const auto& [directive, complaint] : faults) {
        const CompiledProgram program =
            built("#define TWO(x, y) x\nint own(void) { return 1; }\n" +
                      scatter("#pragma yoke writes(a, 0, 1)\n#pragma yoke " + directive),
                  "-Werror");
        EXPECT_THAT(program.log,
                    testing::StartsWith("warning: ignoring the directives of 'k': <source>:5: "));
        EXPECT_THAT(program.log, HasSubstr(complaint)) << directive.substr(0, 40);
        EXPECT_THAT(program.whole_source, Not(HasSubstr("#pragma yoke")));
    }
}

TEST_F(Directives, MustOpenAKernelsBody) {
    const CompiledProgram program =
        built("#pragma yoke writes(a, 0, 1)\n" + scatter("a += 1;\n#pragma yoke writes(a, 0, 1)") +
              scatter("#pragma yoke writes(a, 0, 1)", "good"));
    EXPECT_EQ(program.log,
              "warning: ignoring the directives of 'k': <source>:4: it must come before the first "
              "statement\n"
              "warning: ignoring the directives outside kernels: <source>:1: it must open a "
              "kernel's body\n");
    EXPECT_EQ(writes(program), everything);
    EXPECT_EQ(writes(program, "good"), (Ranges{{0, 4}}));
}

TEST_F(Directives, DoNotChangeWhatTheProgramComputes) {
    EXPECT_THAT(resolved("kernel void k(global int* a) {\n#pragma yoke writes(a, __COUNTER__, 1)\n"
                         "*a = __COUNTER__; }"),
                HasSubstr("*a=0;"));
}

}  // namespace
}  // namespace yoke::compiler
