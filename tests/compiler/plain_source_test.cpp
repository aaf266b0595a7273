#include "compiler/client/plain_source.hpp"

#include <gtest/gtest.h>

namespace yoke::compiler {
namespace {

std::optional<KernelSummary> of_body(const std::string& body, const char* options = "") {
    return summary_of_plain("kernel void k(global int* p) {\n" + body + "\n}", options);
}

TEST(PlainSource, MayMoveWhateverItsCommentsSayAndKnowsNoFootprints) {
    const auto summary = of_body("size_t i = get_local_id(0); /** atomic */ p[i] = 1; // printf");
    ASSERT_TRUE(summary);
    EXPECT_EQ(summary->whole_reason, "");
    EXPECT_FALSE(summary->needs_lockstep);
    EXPECT_EQ(summary->accesses, nullptr);
}

TEST(PlainSource, LocalMemoryMayRelyOnLockstep) {
    EXPECT_TRUE(of_body("__local int row[4];").value_or(KernelSummary{}).needs_lockstep);
}

TEST(PlainSource, StaysWithTheLeadInAnyDoubt) {
    for (const char* body :
         {"# ifdef cl_khr_fp64\n#endif", "#include <a.h>", "atomic_inc(p);", "vola\\\ntile int x;",
          "printf(\"// %d\", 1);", "*p = (size_t) p;", "*(global int * ) p[0] = 1;",
          "global int* global* q;", "// a \\\n b", "/* a */ mem_fence(0); /* b */"}) {
        EXPECT_FALSE(of_body(body)) << body;
    }
    EXPECT_FALSE(of_body("", "-I a//b -D SHARED=volatile"));
}

}  // namespace
}  // namespace yoke::compiler
