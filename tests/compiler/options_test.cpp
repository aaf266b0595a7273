#include "tests/compiler/compiler_fixture.hpp"

namespace yoke::compiler {
namespace {

class Options : public CompilerTest {};

TEST_F(Options, DefinitionsSurviveQuotesBracesAndParameters) {
    const std::pair<const char*, const char*> cases[] = {
        {"-DX", "=1;"},
        {"-D X=7", "=7;"},
        {"-D \"X=1 + 2\"", "=1+2;"},
        {"-DX=\"1 + 2\"", "=1+2;"},
        {"-DX='1 + 2'", "=1+2;"},
        {"-DX='a'", "='a';"},
        {"-DX=\\\"ab\\\"[1]", "=\"ab\"[1];"},
        {"-DX={4}", "={4};"},
        {"-DX=(1 - 2) -w", "=(1-2);"},
        {"-D S(x)=#x -D X=sizeof(S(ab))", "=sizeof(\"ab\");"},
        {"-DX=1\n-UX\t-DX=3==3", "=3==3;"},
    };
    for (const auto& [options, expected] : cases) {
        EXPECT_THAT(resolved("void f() { int x = X; }", options), HasSubstr(expected)) << options;
    }
    EXPECT_THAT(resolved("constant int t[] = T;", "-DT={1, -2, 3}"), HasSubstr("={1,-2,3};"));
}

TEST_F(Options, IncludeFoldersMayHoldSpaces) {
    write_file("my kernels/a.h", "constant int found = 1;");
    for (const char* options :
         {"-I\"my kernels\"", "-I \"my kernels\"", "-I 'my kernels'", "-Imy\\ kernels"}) {
        EXPECT_THAT(resolved("#include <a.h>", options), HasSubstr("found")) << options;
    }
}

TEST_F(Options, MacrosMayComputeAnIncludePath) {
    write_file("my kernels/a.h", "constant int found = 1;");
    EXPECT_THAT(resolved("#include M2S(PATH/a.h)",
                         "-D XM2S(x)=#x -D M2S(x)=XM2S(x) -D PATH=\"my kernels\""),
                HasSubstr("found"));
}

TEST_F(Options, MembersGetTheMathsFlagsAndNothingElse) {
    EXPECT_EQ(built(plain_kernel,
                    "-DA=1 -I. -cl-mad-enable -cl-nv-verbose -cl-nv-maxrregcount 32 -Werror -g "
                    "-cl-nv-opt-level=3 -cl-fast-relaxed-math -cl-kernel-arg-info -O3")
                  .member_options,
              "-cl-std=CL1.2 -w -cl-mad-enable -cl-fast-relaxed-math");
}

TEST_F(Options, BadOnesAreInvalidAndNamed) {
    const std::pair<const char*, const char*> cases[] = {
        {"-no-such-option", "-no-such-option"},
        {"stray", "stray"},
        {"-cl-std=CL9.9", "CL9.9"},
        {"-D", "operand"},
        {"-I", "operand"},
        {"-D=1", "=1"},
        {"-I \"open", "quote"},
    };
    for (const auto& [options, named] : cases) {
        const CompiledProgram program = build(plain_kernel, options);
        EXPECT_EQ(program.outcome, BuildOutcome::invalid_options) << options;
        EXPECT_THAT(program.log, HasSubstr(named));
    }
}

TEST_F(Options, ProgramSeesItsVersionAndMembersGetOneThatTheyAllHave) {
    const std::string source = "constant int v = __OPENCL_C_VERSION__;";
    for (const auto& [option, value] : {std::pair{"-cl-std=CL1.1", "v=110;"},
                                        {"", "v=120;"},
                                        {"-cl-std=CL2.0", "v=200;"},
                                        {"-cl-std=CL3.0", "v=300;"}}) {
        EXPECT_THAT(resolved(source, option), HasSubstr(value));
        EXPECT_EQ(built(source, option).member_options, "-cl-std=CL1.2 -w");
    }
}

TEST_F(Options, VersionTwoIsKeptOnlyWhenNoOtherWillDo) {
    const std::string generic =
        "void set(int* p) { *p = 1; } kernel void k(global int* a) { set(a); }";
    EXPECT_EQ(built(generic, "-cl-std=CL2.0").member_options, "-cl-std=CL2.0 -w");
    EXPECT_THAT(failure_log(generic), HasSubstr("address space"));
    dialect.features.emplace_back("__opencl_c_generic_address_space");
    EXPECT_EQ(built(generic, "-cl-std=CL2.0").member_options, "-cl-std=CL3.0 -w");
}

TEST_F(Options, WarningsAreShownHiddenOrFatal) {
    const std::string source = "int f() { return 1 / 0; }";
    EXPECT_THAT(built(source).log, HasSubstr("warning: division by zero"));
    EXPECT_EQ(built(source, "-w").log, "");
    EXPECT_THAT(failure_log(source, "-Werror"), HasSubstr("error: division by zero"));
}

TEST_F(Options, OnlyAnExtensionThatNoVendorCouldHaveIsWarnedOf) {
    built(
        "#pragma OPENCL EXTENSION cl_nv_pragma_unroll : enable\n#pragma OPENCL EXTENSION all : "
        "disable",
        "-Werror");
    EXPECT_THAT(failure_log("#pragma OPENCL EXTENSION made_up : enable", "-Werror"),
                HasSubstr("unknown OpenCL extension 'made_up'"));
}

TEST_F(Options, ResolvingMacrosBringsNoNewWarnings) {
    built(
        "#define SAME(a, b) ((a) == (b))\n#define SET(a) a = a\n"
        "int f(int x) { if SAME(x, 1) SET(x); return SAME(x, x); }",
        "-Werror");
}

}  // namespace
}  // namespace yoke::compiler
