#include "runtime/core/auto/lesson_format.hpp"

#include <gtest/gtest.h>

namespace yoke::runtime {
namespace {

const std::string version_1 =
    R"({"sizes":[{"axis":1,"curve":[[0.0,0.0],[0.5,0.25],[1.0,1.0]],"distrust":[1.0,1.0,4.0],)"
    R"("hope":[0.0,0.5,0.0],"launches":31.0,"members":[[2e-09,3e-09,0.0,0.5,0],)"
    R"([0.0,4e-09,0.5,1.0,1]],"overhead":5e-05,"partition":[[0,0.75],[1,0.25]],)"
    R"("size_class":[20,22],"traffic":[2.0,4096.0,0.0],"trusted":true}],"version":1})";

std::string with(const std::string& old_text, const std::string& new_text) {
    return std::string(version_1).replace(version_1.find(old_text), old_text.size(), new_text);
}

TEST(LessonFormat, ReadsVersion1AndWritesItAgain) {
    const KernelLessons lessons = decode_lessons(version_1, 2);
    const scheduler::Lessons& learnt = lessons.at({20, 22});
    EXPECT_EQ(learnt.speeds.members[1].in_company, 4e-9);
    EXPECT_EQ(learnt.speeds.curve[1].work, 0.25);
    EXPECT_EQ(learnt.partition[0].weight, 0.75);
    EXPECT_EQ(learnt.traffic.copied_bytes, 4096);
    EXPECT_EQ(encode_lessons(lessons), with("\"curve", "\"copy_seconds\":[0.0,0.0],\"curve"));
    const std::string with_copies = with("\"curve", "\"copy_seconds\":[0.5,0.25],\"curve");
    EXPECT_EQ(encode_lessons(decode_lessons(with_copies, 2)), with_copies);
    EXPECT_EQ(decode_rates(encode_rates({8e9, 0, 2e9}), 2), (std::vector{8e9, 0.0, 2e9}));
}

TEST(LessonFormat, ForgetsWhatItCannotTrust) {
    EXPECT_TRUE(decode_lessons(version_1, 3).empty());
    for (const std::string& text :
         {with("\"version\":1", "\"version\":2"), with("\"axis\":1", "\"axis\":3"),
          with("2e-09", "-1"), with("5e-05", "null"), with("[1,0.25]", "[2,0.25]"),
          with("[1,0.25]", "[0,0.25]"), with("[1,0.25]", "[1,0]"), with("[0.0,0.5,0.0]", "[0.0]"),
          version_1.substr(0, 100), std::string(100'000, '[')}) {
        EXPECT_TRUE(decode_lessons(text, 2).empty()) << text.substr(0, 400);
    }
}

}  // namespace
}  // namespace yoke::runtime
