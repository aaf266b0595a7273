#include "tests/compiler/compiler_fixture.hpp"

namespace yoke::compiler {
namespace {

using testing::FieldsAre;

class Signature : public CompilerTest {
protected:
    std::vector<ArgumentInfo> arguments(const std::string& parameters) const {
        return built(
                   "typedef struct { char c; double d; } Pair; struct Odd { char c[3]; };"
                   "typedef global float* Floats; typedef image3d_t Volume;"
                   "kernel void k(" +
                   parameters + ") {}")
            .kernels.at(0)
            .arguments;
    }
};

auto is_value(const char* name, const char* type, std::uint64_t size_bytes) {
    return FieldsAre(name, type, ArgumentKind::value, size_bytes, false, false, false,
                     ImageAccess::none);
}

auto is_pointer(const char* type, ArgumentKind kind, bool is_const, bool is_restrict,
                bool is_volatile) {
    return FieldsAre(testing::_, type, kind, 0, is_const, is_restrict, is_volatile,
                     ImageAccess::none);
}

auto is_opaque(const char* type, ArgumentKind kind, ImageAccess access) {
    return FieldsAre(testing::_, type, kind, 0, false, false, false, access);
}

TEST_F(Signature, ValuesHaveTheirSizesAndNoQualifiers) {
    EXPECT_THAT(arguments("const unsigned n, float3 v, Pair p, struct Odd o, signed char c"),
                ElementsAre(is_value("n", "uint", 4), is_value("v", "float3", 16),
                            is_value("p", "Pair", 16), is_value("o", "struct Odd", 3),
                            is_value("c", "char", 1)));
}

TEST_F(Signature, PointersHaveTheQualifiersOfWhatTheyPointTo) {
    using enum ArgumentKind;
    EXPECT_THAT(arguments("global const unsigned long* restrict a, constant uchar4* b,"
                          "local volatile int* const c, global Pair d[], Floats e"),
                ElementsAre(is_pointer("ulong*", global_pointer, true, true, false),
                            is_pointer("uchar4*", constant_pointer, true, false, false),
                            is_pointer("int*", local_pointer, false, false, true),
                            is_pointer("Pair*", global_pointer, false, false, false),
                            is_pointer("float*", global_pointer, false, false, false)));
}

TEST_F(Signature, ImagesHaveTheirAccess) {
    EXPECT_THAT(arguments("image2d_t a, write_only image2d_t b, Volume c, sampler_t s"),
                ElementsAre(is_opaque("image2d_t", ArgumentKind::image, ImageAccess::read_only),
                            is_opaque("image2d_t", ArgumentKind::image, ImageAccess::write_only),
                            is_opaque("Volume", ArgumentKind::image, ImageAccess::read_only),
                            is_opaque("sampler_t", ArgumentKind::sampler, ImageAccess::none)));
}

TEST_F(Signature, AttributesAreEvaluated) {
    const KernelSignature kernel = built(
                                       "kernel __attribute__((reqd_work_group_size(2 * N, 4, 1)))"
                                       "__attribute__((vec_type_hint(uint4))) void k() {}",
                                       "-DN=8")
                                       .kernels.at(0);
    EXPECT_THAT(kernel.required_local_size, ElementsAre(16, 4, 1));
    EXPECT_EQ(kernel.attributes, "reqd_work_group_size(16,4,1) vec_type_hint(uint4)");
}

TEST_F(Signature, KernelsAreListedOnceInTheOrderOfTheirBodies) {
    const auto named = [](const char* name) {
        return testing::Field(&KernelSignature::name, name);
    };
    EXPECT_THAT(built("kernel void b(); kernel void never(); void f() {}"
                      "kernel void a() {} kernel void b() {}")
                    .kernels,
                ElementsAre(named("a"), named("b")));
}

TEST_F(Signature, PipeArgumentIsRefused) {
    EXPECT_THAT(failure_log("kernel void k(read_only pipe int p) {}", "-cl-std=CL2.0"),
                HasSubstr("no pipes"));
}

}  // namespace
}  // namespace yoke::compiler
