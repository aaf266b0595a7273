#include <sys/stat.h>

#include "tests/compiler/compiler_fixture.hpp"
#include "tests/compiler/reference_device.hpp"

namespace yoke::compiler {
namespace {

const std::string unportable =
#include "unportable.cl.inc"
    ;

class Resolve : public CompilerTest {
protected:
    bool holds(const std::string& condition, const std::string& options = "") const {
        const std::string source = "#if " + condition + "\nconstant int held = 1;\n#endif\n";
        return resolved(source, options).find("held") != std::string::npos;
    }
};

TEST_F(Resolve, OpenClMacrosKeepTheirNames) {
    const std::string body =
        "float f=NAN+INFINITY+FLT_MAX+M_PI_F+as_float(INT_MIN)+CHAR_MAX+FP_ILOGB0;"
        "barrier(CLK_LOCAL_MEM_FENCE);int*p=NULL;";
    const std::string text =
        resolved("#define TWICE(x) {x}{x}\nkernel_exec(1, int) void k() { TWICE(" + body + ") }");
    const std::string block = "{float" + body.substr(6) + '}';
    EXPECT_THAT(text, HasSubstr("kernel_exec(1,int)voidk(){" + block + block + '}'));
}

TEST_F(Resolve, OpenClMacrosHaveValuesForConditionsAndPasting) {
    EXPECT_TRUE(holds("INT_MAX == 0x7fffffff && CHAR_MIN < 0 && defined NAN && defined as_int"));
    EXPECT_THAT(resolved("#define JOIN(a, b) a##b\n#define CAT(a, b) JOIN(a, b)\n"
                         "void f() { CAT(int, CHAR_BIT) v = CAT(as_, int)(1.f); }"),
                HasSubstr("int8v=as_int(1.f);"));
}

TEST_F(Resolve, ProgramSeesTheVirtualDeviceAndNotClang) {
    EXPECT_TRUE(holds(
        "__OPENCL_VERSION__ == 300 && __ENDIAN_LITTLE__ && cl_khr_fp64 && __IMAGE_SUPPORT__"));
    EXPECT_FALSE(
        holds("defined __clang__ || defined __SPIR__ || defined __x86_64__ || "
              "defined cl_khr_fp16 || defined HALF_MAX || defined __FAST_RELAXED_MATH__"));
    EXPECT_TRUE(holds("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"));
    EXPECT_TRUE(holds("__opencl_c_fp64 && !defined cl_khr_subgroup_ballot", "-cl-std=CL3.0"));
    EXPECT_FALSE(holds("defined __opencl_c_pipes", "-cl-std=CL2.0"));
    dialect.features.clear();
    EXPECT_FALSE(holds("defined __IMAGE_SUPPORT__ || defined cl_khr_fp64"));
    EXPECT_THAT(failure_log("kernel void k(double x) {}"), HasSubstr("cl_khr_fp64"));
}

TEST_F(Resolve, PragmasSurviveWithCountsExpandedAndExtensionsNot) {
    const CompiledProgram program = built(R"(
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #pragma OPENCL EXTENSION cl_amd_printf : enable
        #pragma OPENCL FP_CONTRACT OFF
        #pragma some_vendor fast
        #define UNROLLED _Pragma("unroll 2") for
        void f(int n) {
            #pragma unroll COUNT
            for (int i = 0; i < n; ++i) UNROLLED (int j = 0; j < n; ++j) {}
        })",
                                          "-DCOUNT=4 -Werror");
    for (const std::string pragma : {"OPENCL EXTENSION cl_khr_fp64 : enable",
                                     "OPENCL FP_CONTRACT OFF", "unroll 4", "unroll 2"}) {
        EXPECT_THAT(program.whole_source, HasSubstr("\n#pragma " + pragma + '\n'));
    }
}

TEST_F(Resolve, ErrorsCarryTheUsersFileLineAndColumn) {
    write_file("good.h", "\n\n\nint g();\n");
    write_file("bad.h", "#pragma once\n\nint h() { return oops; }\n");
    const std::string start =
        "#include \"good.h\"\n#define TWO \\\n 2\n/*\n*/" + std::string(20, '\n');
    EXPECT_THAT(failure_log(start + "int f() {\n  return TWO + oops; }"),
                HasSubstr("<source>:26:16: error: use of undeclared identifier 'oops'"));
    EXPECT_THAT(failure_log(start + "#include \"bad.h\""), HasSubstr("bad.h:3:18: error"));
    EXPECT_THAT(failure_log(start + "#error stop"), HasSubstr("<source>:25:2: error: stop"));
    EXPECT_THAT(failure_log(start + "#include \"no.h\""), HasSubstr("'no.h' file not found"));
    EXPECT_THAT(failure_log("#line 70 \"mine.cl\"\nint f() { oops; }"), HasSubstr("mine.cl:70:"));
    EXPECT_THAT(failure_log("#define SUM(a, b) a + b\nint f() { return SUM(1,\n oops); }"),
                HasSubstr("<source>:3:"));
}

TEST_F(Resolve, WhatAKernelUsesMustBeDefined) {
    const std::string helper = "int absent(int);\nint f() { return absent(1); }\n";
    EXPECT_THAT(failure_log(helper + "kernel void k(global int* a) { *a = f(); }"),
                HasSubstr("<source>:2:18: error: 'absent' is used but never defined"));
    EXPECT_THAT(failure_log("extern constant int c; kernel void k(global int* a) { *a = c; }"),
                HasSubstr("'c' is used but never defined"));
    EXPECT_THAT(failure_log("kernel void k() { undeclared(); }"), HasSubstr("undeclared"));
    built(helper + plain_kernel);
}

TEST_F(Resolve, MembersAreSparedTheFunctionsThatNoKernelReaches) {
    const std::string source = R"(
        int absent(void);
        static int idle(void) {
            #undef NAN
            int NAN = 12345;
            #pragma unroll 2
            for (int i = 0; i < 4; ++i) NAN += absent() + get_group_id(0);
            return NAN;
        }
        int also_idle(void) { return idle() + 12345; }
        int inner(int NAN) { return NAN + get_group_id(0); }
        inline int outer(void) { return inner(7); }
        kernel void k(global ulong* out) { *out = outer() + __builtin_LINE(); })";
    const CompiledProgram program = built(source);
    EXPECT_THAT(program.whole_source + program.split_source, Not(HasSubstr("12345")));
    Words words(1);
    ReferenceProgram(program.whole_source, program.member_options).run("k", {}, words);
    EXPECT_THAT(words, ElementsAre(7 + 13));
    EXPECT_EQ(build(program.split_source).outcome, BuildOutcome::built);
    EXPECT_THAT(resolved(source + "int other(void) __attribute__((alias(\"also_idle\")));"),
                HasSubstr("12345"));
}

TEST_F(Resolve, FunctionPointersAreRefused) {
    EXPECT_THAT(failure_log("void f() {} kernel void k() { void (*p)() = f; p(); }"),
                HasSubstr("pointers to functions are not allowed"));
    EXPECT_THAT(failure_log("void f() {} kernel void k() { (void)(f); }"),
                HasSubstr("no function pointers"));
}

TEST_F(Resolve, MacroCannotLeaveADirectiveForTheMembers) {
    EXPECT_THAT(failure_log("#define HASH #\nHASH define X 1\n"), HasSubstr("stray '#'"));
}

TEST_F(Resolve, OddTextFailsOrBuildsWithoutACrash) {
    EXPECT_TRUE(built("").kernels.empty());
    EXPECT_EQ(built("\xEF\xBB\xBF// \xE9\r\n" + plain_kernel + '\0').kernels.size(), 1U);
    for (const std::string& source :
         {std::string("\x01\xFF\"'"), std::string("/*"), "int x = " + std::string(100'000, '('),
          std::string("#if 1"), std::string("kernel void k(")}) {
        EXPECT_THAT(failure_log(source), HasSubstr("<source>:1:"));
    }
}

TEST_F(Resolve, EndlessInputIsRefused) {
    ASSERT_EQ(mkfifo("pipe.h", S_IRWXU), 0);
    EXPECT_THAT(failure_log("#include \"pipe.h\""), HasSubstr("pipe.h"));
    write_file("loop.h", "#include \"loop.h\"\n#include \"loop.h\"\n");
    EXPECT_THAT(failure_log("#include \"loop.h\""), HasSubstr("nested too deeply"));
    std::string doubling = "#define M0\n";
    for (int level = 0; level < 50; ++level) {
        const std::string inner = " M" + std::to_string(level);
        doubling.append("#define M" + std::to_string(level + 1)).append(inner + inner + '\n');
    }
    EXPECT_THAT(failure_log(doubling + "M50"), HasSubstr("macros expand more than the limit"));
}

TEST_F(Resolve, WholeSourceBuildsAgainToTheSameText) {
    const CompiledProgram first =
        built(plain_kernel + "\n#define N 3\nconstant int n = N + INT_MAX / 2;");
    const std::string code = first.whole_source.substr(first.whole_source.find("kernel"));
    EXPECT_THAT(built(first.whole_source, first.member_options).whole_source,
                testing::EndsWith(code));
}

TEST_F(Resolve, WhatCompilersDisagreeOnRunsOnAnotherCompiler) {
    const CompiledProgram program = built(unportable, "-cl-opt-disable");
    const ReferenceProgram reference(program.whole_source, program.member_options);
    Words answers(11);
    reference.run("dot", {}, answers);
    EXPECT_THAT(answers, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST_F(Resolve, KernelMayShareItsNameWithABuiltInThatCAlsoHas) {
    const CompiledProgram program =
        built("kernel void sqrt(global ulong* a) { *a = sqrt(49.f) + 0.5f; }");
    Words root(1);
    ReferenceProgram(program.whole_source, program.member_options).run("sqrt", {}, root);
    EXPECT_EQ(root[0], 7U);
}

TEST_F(Resolve, EveryOptionForMembersIsTakenByAnotherCompiler) {
    const CompiledProgram program = built(
        "kernel void k(global ulong* a) { *a = sizeof(1.0); }",
        "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt "
        "-cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp "
        "-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only "
        "-cl-fast-relaxed-math -w -Werror -cl-std=CL3.0 -cl-kernel-arg-info -g");
    Words size(1);
    ReferenceProgram(program.whole_source, program.member_options).run("k", {}, size);
    EXPECT_EQ(size[0], sizeof(float));
}

}  // namespace
}  // namespace yoke::compiler
