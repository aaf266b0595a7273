#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "runtime/members/trace/event_writer.hpp"

namespace yoke::runtime::trace {
namespace {

using nlohmann::json;

class TraceEvents : public testing::Test {
protected:
    /// What a file would hold by now.
    std::vector<json> of_category(const char* category) const {
        std::vector<json> events;
        for (const json& event : json::parse(std::string(writer.text()) + "{}]")) {
            if (event.value("cat", "") == category) events.push_back(event);
        }
        return events;
    }

    void add(const std::vector<Record>& records) { writer.add(records); }

    Record part(const OperationRecord& operation, TimeSpan span, bool counts = true) const {
        ++launch->open_parts;
        launch->has_operations = true;
        return {operation, span, launch, counts};
    }

    static std::shared_ptr<CommandRecord> make_launch() {
        auto made = std::make_shared<CommandRecord>();
        made->name = "k";
        made->shape = {1, {7, 0, 0}, {64, 1, 1}, {8, 1, 1}};
        return made;
    }

    EventWriter writer{{.origin_ns = 1000, .members = {{"a"}, {"b"}}}};
    std::shared_ptr<CommandRecord> launch = make_launch();
};

TEST_F(TraceEvents, ALaunchIsWrittenAfterItsLastPartAndSpansThemAll) {
    const Record share = part({OperationKind::kernel, 1, 2, {55, 0, 0}, {16, 1, 1}}, {4000, 9007});
    add({part({OperationKind::upload, 1, 100}, {2500, 3000}),
         part({.purpose = "verify"}, {1500, 2000}, false),
         {CommandEnd{}, {3500, 3500}, launch}});
    EXPECT_TRUE(of_category("launch").empty());

    add({share});
    const json written = of_category("launch").at(0);
    EXPECT_EQ(written["ts"], 1.5);
    EXPECT_EQ(written["args"]["real_us"], 6.507);
    EXPECT_FALSE(written["args"].contains("predicted_us"));
    const std::vector<json> kernels = of_category("kernel");
    EXPECT_EQ(kernels.at(0)["name"], "verify");
    EXPECT_EQ(kernels.at(1)["args"]["begin"], (json{6, 0, 0}));
    EXPECT_EQ(kernels.at(1)["args"]["end"], (json{8, 1, 1}));
}

TEST_F(TraceEvents, ALaunchWhoseOperationFailedSaysSo) {
    add({part({}, {}), {CommandEnd{}, {3500, 3500}, launch}});
    EXPECT_TRUE(of_category("kernel").empty());
    EXPECT_EQ(of_category("launch").at(0)["args"]["failed"], true);
}

TEST_F(TraceEvents, OnlySpansThatOverlapGetAnotherRow) {
    const OperationRecord fill{OperationKind::fill};
    add({{fill, {5000, 6000}}, {fill, {2000, 5000}}, {fill, {3000, 7000}}});
    const std::vector<json> fills = of_category("fill");
    EXPECT_NE(fills.at(0)["tid"], fills.at(1)["tid"]);
    EXPECT_EQ(fills.at(0)["tid"], fills.at(2)["tid"]);
}

TEST(JsonText, AnyBytesMakeOneLineOfValidText) {
    const auto read_back = [](const std::string& bytes) {
        JsonText text;
        text.string({}, bytes);
        EXPECT_EQ(text.text().find('\n'), std::string_view::npos);
        return json::parse(text.text()).get<std::string>();
    };
    EXPECT_EQ(read_back("größe \"\\\n</script>"), "größe \"\\\n</script>");
    EXPECT_EQ(read_back("a\xff"), "a\uFFFD");

    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes(random() % 8, 0);
        for (char& byte : bytes) byte = static_cast<char>(random());
        EXPECT_NO_THROW(read_back(bytes));
    }
}

}  // namespace
}  // namespace yoke::runtime::trace
