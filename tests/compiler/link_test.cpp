// Linked programs are run by another compiler, which sees only the joined text.

#include "tests/compiler/compiler_fixture.hpp"
#include "tests/compiler/reference_device.hpp"

namespace yoke::compiler {
namespace {

using testing::AllOf;

class Link : public CompilerTest {
protected:
    Unit unit(const std::string& source, const std::string& options = "",
              const std::vector<EmbeddedHeader>& headers = {}) const {
        const Translation object = client().compile(source, options, headers);
        EXPECT_EQ(object.program.outcome, BuildOutcome::built) << object.program.log;
        return object.units.at(0);
    }

    CompiledProgram linked(const std::vector<Unit>& units, const std::string& options = "") const {
        CompiledProgram program = client().link(units, options).program;
        EXPECT_EQ(program.outcome, BuildOutcome::built) << program.log;
        return program;
    }

    std::string link_failure(const std::vector<Unit>& units,
                             const std::string& options = "") const {
        const CompiledProgram program = client().link(units, options).program;
        EXPECT_EQ(program.outcome, BuildOutcome::failed);
        return program.log;
    }

    /// Checks what kernel `k` writes, with the units linked in the order given and in reverse.
    void expect_results(std::vector<Unit> units, const Words& expected) const {
        for (int round = 0; round < 2; ++round, std::reverse(units.begin(), units.end())) {
            const CompiledProgram program = linked(units);
            Words words(expected.size());
            ReferenceProgram(program.whole_source, program.member_options).run("k", {}, words);
            EXPECT_EQ(words, expected) << program.whole_source;
        }
    }
};

TEST_F(Link, WhatUnitsKeepToThemselvesMayDifferUnderOneName) {
    const std::string common = R"(
        typedef WORD word;
        struct pair { word x, y[N]; };
        enum { count = N, aligned = 8 * N, ON };
        typedef word vector __attribute__((ext_vector_type(2 * count)));
        static constant word x = N;
        const sampler_t sampler = CLK_FILTER_NEAREST;
        void unused(struct pair*);
        static word scale(word v) { goto scale; scale: return v * x; }
        inline word offset(void) { return 100 * N; }
        ulong NAME(void) {
            #pragma OPENCL FP_CONTRACT ON
            struct pair pair __attribute__((aligned(aligned))) = {.x = x};
            vector v = (vector)(x);
            #pragma unroll count
            for (int i = 0; i < count; ++i) { word x = 1; pair.y[i] = x; }
            return scale(pair.x + v.x) + offset() + 1000 * sizeof(struct pair) +
                   100000 * __builtin_offsetof(struct pair, y) + __builtin_astype(pair.y[0], word);
        })";
    expect_results({unit(common, "-DWORD=short -DN=1 -DNAME=first"),
                    unit(common, "-DWORD=long -DN=2 -DNAME=second"),
                    unit("ulong first(void), second(void); kernel void k(global ulong* out) {"
                         "out[0] = first(); out[1] = second(); }")},
                   {204'103, 824'209});
}

TEST_F(Link, TypesOfASharedHeaderPassBetweenUnits) {
    const std::vector<EmbeddedHeader> headers{{"shapes.h", R"(
        typedef enum { small = 1, large = 10 } size;
        typedef struct{
            char tag;
            struct inner { int a; } in[2];
            union { int whole; short halves[2]; };
            enum unit { metre = 3 } unit;
            size size;
        } __attribute__((packed)) shape;
        struct __attribute__((aligned(32))) node { struct node* next; int value; };
        struct hidden;
        extern constant shape square;
        extern constant int primes[];
        constant struct hidden* secret(void);
        int reveal(constant struct hidden*);
        shape grown(shape s, size by);
        int total(struct node* list);)"}};
    const Unit library = unit(R"(
        #include "shapes.h"
        constant shape square = {'s', {{1}, {2}}, {7}, metre, small};
        constant int primes[] = {2, 3, 5};
        static constant struct hidden { int value; } kept = {42};
        constant struct hidden* secret(void) { return &kept; }
        int reveal(constant struct hidden* h) { return h->value; }
        shape grown(shape s, size by) { s.in[1].a *= by; s.size = by; return s; }
        int total(struct node* list) { return list->value + list->next->value; })",
                              "", headers);
    const Unit user = unit(R"(
        #include <shapes.h>
        kernel void k(global ulong* out) {
            shape s = grown(square, large);
            struct inner second = s.in[1];
            struct node last = {0, 5}, first = {&last, 6};
            out[0] = second.a + s.whole + (s.size == large) + (s.unit == metre);
            out[1] = sizeof(shape) + 100 * sizeof(struct node);
            out[2] = reveal(secret()) + total(&first) + primes[2];
        })",
                           "", headers);
    expect_results({library, user}, {29, 3221, 58});
}

TEST_F(Link, OneUnitsNamesDoNotCaptureAnothersBuiltInsMacrosOrOverloads) {
    const Unit own = unit(R"(
        #undef CHAR_BIT
        #pragma pack(1)
        static constant int min = 7, CHAR_BIT = 20;
        float hadd(float a, float b) { return min + CHAR_BIT; }
        __attribute__((overloadable)) int pick(int x) { return 1; }
        __attribute__((overloadable)) static int pick(short x) { return 2; }
        int mine(void) { return hadd(0.f, 0.f) + pick((short)0); })");
    const Unit other = unit(R"(
        __attribute__((overloadable)) int pick(int x);
        __attribute__((overloadable)) int pick(float x) { return 3; }
        int mine(void);
        kernel void k(global ulong* out) {
            out[0] = mine();
            out[1] = min(4, 5) + hadd(9, 11) + CHAR_BIT;
            out[2] = 10 * pick((int)(short)0) + pick(0.f);
            out[3] = sizeof(struct { char c; int i; });
        })");
    expect_results({own, other}, {29, 22, 13, 8});
}

TEST_F(Link, InlineDefinitionServesOtherUnitsOnlyIfThereIsNoOther) {
    expect_results(
        {unit("inline int f(void) { return 1; } inline int g(void) { return 2; }"
              "int own(void) { return f(); }"),
         unit("int f(void) { return 3; }"),
         unit("kernel void k(global ulong* out) { extern int f(void), g(void), own(void);"
              "out[0] = 100 * f() + 10 * g() + own(); }")},
        {321});
}

TEST_F(Link, ConstantsAreSingleOnlyInTheUnitThatAskedForThat) {
    const std::string source = "int NAME(void) { return 10 * sizeof(0.1) + sizeof(M_PI); }";
    expect_results(
        {unit(source, "-DNAME=narrow -cl-single-precision-constant"), unit(source, "-DNAME=wide"),
         unit("int narrow(void), wide(void); kernel void k(global ulong* out) {"
              "out[0] = narrow(); out[1] = wide(); }")},
        {44, 88});
}

TEST_F(Link, KernelsKeepTheirNamesAndDescriptionsAlsoInTheirBinary) {
    const CompiledProgram program =
        linked({unit("typedef int real; struct s { int i; }; static int k(void) { return 0; }"),
                unit("typedef float real; struct s { float f; }; enum { width = 4 };"
                     "__attribute__((vec_type_hint(real), reqd_work_group_size(width, 1, 1)))"
                     "kernel void k(real r, global struct s* p) {}")});
    for (const CompiledProgram& made : {program, built(program.whole_source)}) {
        ASSERT_EQ(made.kernels.size(), 1);
        const KernelSignature& kernel = made.kernels[0];
        EXPECT_EQ(kernel.name, "k");
        EXPECT_EQ(kernel.arguments[0].type_name, "real");
        EXPECT_EQ(kernel.arguments[1].type_name, "struct s*");
        EXPECT_EQ(kernel.attributes, "vec_type_hint(real) reqd_work_group_size(4,1,1)");
    }
}

TEST_F(Link, DuplicatesAreNamedWithBothPlaces) {
    for (const std::string definition :
         {"int twice(void) { return 1; }", "constant int twice = 1;", "kernel void twice() {}"}) {
        for (const char* options : {"", "-create-library"}) {
            EXPECT_THAT(link_failure({unit(definition), unit("\n\n" + definition)}, options),
                        AllOf(HasSubstr("'twice' is defined in unit 1 (<source>:1:"),
                              HasSubstr("again in unit 2 (<source>:3:")));
        }
    }
}

TEST_F(Link, WhatIsMissingOrStaticElsewhereFailsOnlyAnExecutable) {
    const Unit hidden = unit("static int f(void) { return 1; } static constant int c = 1;");
    for (const std::string use : {"f()", "c"}) {
        const Unit user = unit(
            "int f(void); extern constant int c;\n"
            "kernel void k(global int* out) { *out = " +
            use + "; }");
        const std::string error = "<source>:2:41: error: '" + use.substr(0, 1) + "' is used but";
        EXPECT_THAT(link_failure({hidden, user}), HasSubstr(error));
        EXPECT_THAT(link_failure({user}), HasSubstr(error));
        EXPECT_EQ(client().link({hidden, user}, "-create-library").units.size(), 2);
    }
}

TEST_F(Link, UnitsMustAgreeOnTheTypesThatTheyShare) {
    const Unit definition = unit("struct s { int a; }; int f(struct s* p) { return p->a; }");
    for (const std::string declaration :
         {"struct s { float a; }; int f(struct s*);", "struct s { int a, b; }; int f(struct s*);",
          "struct t { int a; }; int f(struct t*);", "int f(int);"}) {
        EXPECT_THAT(link_failure({definition, unit(declaration + "int g(void) { return f(0); }")}),
                    HasSubstr("conflicting types for 'f'"));
    }
}

TEST_F(Link, MembersMayRelaxOnlyWhatEveryUnitAllows) {
    const auto options = [&](const std::vector<Unit>& units, const std::string& link = "") {
        return linked(units, link).member_options;
    };
    const Unit plain = unit("");
    EXPECT_EQ(options({unit("", "-cl-fast-relaxed-math"), plain}), "-cl-std=CL1.2 -w");
    EXPECT_EQ(options({unit("", "-cl-fast-relaxed-math"), unit("", "-cl-mad-enable")}),
              "-cl-std=CL1.2 -w -cl-mad-enable");
    EXPECT_THAT(options({plain, unit("", "-cl-fp32-correctly-rounded-divide-sqrt")}),
                HasSubstr("correctly-rounded"));
    EXPECT_THAT(options({plain, unit("size_t f(void) { return get_global_linear_id(); }",
                                     "-cl-std=CL3.0")}),
                HasSubstr("CL3.0"));

    const std::string finite = "-cl-finite-math-only";
    const auto library = [&](const std::string& more) {
        return client().link({plain}, "-create-library " + more).units;
    };
    EXPECT_THAT(options({plain}, finite + " -DX=1 -I. -cl-std=CL2.0"), HasSubstr(finite));
    EXPECT_THAT(options(library("-enable-link-options"), finite), HasSubstr(finite));
    EXPECT_THAT(options(library(""), finite), Not(HasSubstr(finite)));
    for (const char* bad : {"-enable-link-options", "-no-such-option"}) {
        EXPECT_EQ(client().link({plain}, bad).program.outcome, BuildOutcome::invalid_options);
    }
}

TEST_F(Link, EmbeddedHeadersComeBeforeFilesAndFindEachOther) {
    write_file("a.h", "#error The file was taken.\n");
    write_file("real.h", "enum { from_file };\n");
    const std::string source = "#include \"a.h\"\n#include \"../up.h\"\n#include \"/abs/c.h\"\n";
    std::vector<EmbeddedHeader> headers{{"a.h", "#include \"deep/b.h\"\n#include \"real.h\""},
                                        {"a.h", "#error The second of this name was taken."},
                                        {"deep/b.h", "#include \"../deep/beside.h\""},
                                        {"./deep/beside.h", "enum { one };"},
                                        {"../up.h", "enum { above };"},
                                        {"/abs/c.h", "enum { absolute };"}};
    EXPECT_THAT(
        unit(source, "-I.", headers).source,
        AllOf(HasSubstr("one"), HasSubstr("from_file"), HasSubstr("above"), HasSubstr("absolute")));
    headers[3].source = "\nint f(void) { return oops; }";
    EXPECT_THAT(client().compile(source, "-I.", headers).program.log, HasSubstr("beside.h:2:22"));
}

}  // namespace
}  // namespace yoke::compiler
