#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "runtime/members/survey.hpp"
#include "runtime/support/member_list.hpp"
#include "runtime/support/vendor_list.hpp"

namespace yoke::runtime {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(MemberList, ReadsNamesAndKeysInAnyCaseAndSpacing) {
    EXPECT_THAT(parse_member_list(" GPU:Weight = 2.5 , H100 pcie:memory=private"),
                ElementsAre(MemberRequest{"gpu", false, 2.5}, MemberRequest{"h100 pcie", true, 1}));
}

TEST(MemberList, ACapIsInBinaryUnitsAndMakesMemoryPrivate) {
    EXPECT_THAT(parse_member_list("cpu:mem=64M,gpu:mem=1.5g,0:mem=20000"),
                ElementsAre(MemberRequest{"cpu", true, 1, 0, 64 << 20},
                            MemberRequest{"gpu", true, 1, 0, 3 << 29},
                            MemberRequest{"0", true, 1, 0, 20000}));
}

TEST(MemberList, ALinkNeedsPrivateMemoryAndSlownessDoesNot) {
    EXPECT_THAT(
        parse_member_list("cpu:slow=2.5,gpu:link=8G:slow=1e6"),
        ElementsAre(
            MemberRequest{.name = "cpu", .emulation = {2.5, 0}},
            MemberRequest{.name = "gpu", .private_memory = true, .emulation = {1e6, 0x1p33}}));
}

TEST(MemberList, ANameGivenTwiceMakesBothPrivate) {
    EXPECT_THAT(parse_member_list("pocl,gpu,PoCL"),
                ElementsAre(MemberRequest{"pocl", true}, MemberRequest{"gpu", false},
                            MemberRequest{"pocl", true}));
}

TEST(MemberList, OnlyRemoteTakesAServerAndItNeedsOne) {
    EXPECT_EQ(parse_member_list("Remote:host=Box-1.lan:port=11000:weight=2").at(0).server(),
              "box-1.lan:11000");
    for (const char* text : {"remote", "remote:host=a", "remote:port=1", "gpu:host=a:port=1",
                             "remote:host=a/1#b:port=1", "remote:host=a:port=65534"}) {
        EXPECT_THROW(parse_member_list(text), std::invalid_argument) << text;
    }
}

TEST(MemberList, RefusalsNameTheCause) {
    std::string too_many = "a";
    for (int i = 0; i < 64; ++i) too_many += ",a";
    const std::pair<std::string, const char*> cases[] = {{"gpu,", "no name"},
                                                         {"gpu:weight=0", "not a weight"},
                                                         {"gpu:weight=2x", "'2x'"},
                                                         {"gpu:weight=nan", "not a weight"},
                                                         {"gpu:weight", "not a weight"},
                                                         {"gpu:memory=shared", "memory=private"},
                                                         {"gpu:mem=64", "from 16K"},
                                                         {"gpu:mem=-1G", "not a size"},
                                                         {"gpu:mem=2X", "'2x'"},
                                                         {"gpu:mem=infM", "not a size"},
                                                         {"gpu:mem=", "not a size"},
                                                         {"gpu:mem=99999999999T", "to 1024T"},
                                                         {"gpu:slow=0.5", "from 1 to 1e6"},
                                                         {"gpu:slow=2e6", "from 1 to 1e6"},
                                                         {"gpu:slow=nan", "'nan'"},
                                                         {"gpu:slow", "for slow="},
                                                         {"gpu:link=0", "for link="},
                                                         {"gpu:link=8GB", "'8gb'"},
                                                         {"gpu:speed=3", "'speed=3'"},
                                                         {too_many, "limit is 64"}};
    for (const auto& entry : cases) {
        EXPECT_THAT([&] { parse_member_list(entry.first); },
                    ThrowsMessage<std::invalid_argument>(HasSubstr(entry.second)));
    }
}

class VendorList : public testing::Test {
protected:
    void SetUp() override { fs::create_directories(folder); }
    void TearDown() override { fs::remove_all(folder); }

    std::string write(const char* name, const std::string& text) const {
        std::ofstream(folder / name, std::ios::binary) << text;
        return folder / name;
    }

    const fs::path folder =
        fs::temp_directory_path() / ("yoke-vendors-" + std::to_string(getpid()));
};

TEST_F(VendorList, IcdFilesReadAlikeHoweverTheyWereSaved) {
    for (const char* text : {"libx.so", "libx.so\n", "libx.so\r\n", "\xEF\xBB\xBFlibx.so\r\n",
                             "\n  libx.so \n\n", "libx.so\r\r"}) {
        EXPECT_EQ(expand_vendor_entry(write("x.icd", text)).at(0).name, "libx.so") << text;
    }
}

TEST_F(VendorList, AFolderGivesItsIcdFilesInOrderWithTheirProblems) {
    write("b.icd", "libb.so");
    write("a.icd", "\n");
    write("notes.txt", "libc.so");
    const std::vector<VendorLibrary> found = expand_vendor_entry(folder);
    ASSERT_EQ(found.size(), 2U);
    EXPECT_THAT(found[0].problem, HasSubstr("does not name a library"));
    EXPECT_EQ(found[1].name, "libb.so");
}

TEST_F(VendorList, ByDefaultIsTheLoadersWithoutYoke) {
    EXPECT_EQ(default_vendor_list("", ""), "/etc/OpenCL/vendors");
    EXPECT_EQ(default_vendor_list("liba.so:libb.so", "/opt/icd/"), "liba.so:libb.so:/opt/icd/");
    EXPECT_EQ(default_vendor_list("/x/libyoke.so", "/x/libyoke.so"), "/etc/OpenCL/vendors");
    write("mine.icd", "/x/libyoke.so");
    EXPECT_EQ(default_vendor_list("", folder), "/etc/OpenCL/vendors");
    write("other.icd", "libb.so");
    EXPECT_EQ(default_vendor_list("", folder), folder);
}

TEST_F(VendorList, MobileDriversAreFoundWhereAndroidAndBoardsKeepThem) {
    const std::string root = folder;
    const std::vector<std::string> drivers{
        root + "/vendor/lib64/libOpenCL-pixel.so", root + "/vendor/lib64/libOpenCL.so",
        root + "/system/vendor/lib64/egl/libGLES_mali.so", root + "/system/lib64/libPVROCL.so",
        root + "/usr/lib/aarch64-linux-gnu/libmali.so"};
    for (const std::string& file : drivers) {
        fs::create_directories(fs::path(file).parent_path());
        write(file.c_str(), "");
    }
    write("usr/lib/aarch64-linux-gnu/libOpenCL.so", "the loader");
    EXPECT_EQ(mobile_drivers(root), drivers);
}

TEST(Quirks, GoByPlatformReleaseAndType) {
    const auto of = [](const char* platform, const char* version, cl_device_type type) {
        return Quirks({.platform_name = platform, .driver_version = version, .type = type}).names();
    };
    const char* pocl = "Portable Computing Language";
    EXPECT_THAT(
        of(pocl, "5.0+debian", CL_DEVICE_TYPE_CPU),
        ElementsAre("lacks_group_waits", "kernels_must_not_overlap", "needs_no_binary_cache"));
    EXPECT_THAT(of(pocl, "6.0", CL_DEVICE_TYPE_GPU),
                ElementsAre("kernels_must_not_overlap", "needs_no_binary_cache"));
    EXPECT_THAT(of(pocl, "7.1", CL_DEVICE_TYPE_CPU), ElementsAre("needs_no_binary_cache"));
    EXPECT_THAT(of("NVIDIA CUDA", "580.82.07", CL_DEVICE_TYPE_GPU),
                ElementsAre("needs_short_views", "needs_no_binary_cache", "needs_no_self_test",
                            "fills_only_near"));
    EXPECT_THAT(of("Acme", "1", CL_DEVICE_TYPE_GPU), ElementsAre());
}

Survey invented_machine() {
    Survey survey;
    const auto add = [&](const char* name, const char* library, cl_device_type type, double peak) {
        DeviceProfile& profile = survey.devices.emplace_back().profile;
        profile = {.name = name, .platform_name = "Acme", .library = library, .type = type};
        profile.peak_rate = peak;
    };
    add("Xeon", "/gpu/libpocl.so.2", CL_DEVICE_TYPE_CPU, 1);
    add("RTX 4090", "libnv.so", CL_DEVICE_TYPE_GPU, 50);
    add("RTX 3060", "libnv.so", CL_DEVICE_TYPE_GPU, 10);
    add("Engine", "built in", CL_DEVICE_TYPE_CPU, 2);
    survey.devices.back().profile.is_engine = true;
    add("Old", "libold.so", CL_DEVICE_TYPE_GPU, 99);
    survey.devices.back().problem = "it has no compiler";
    return survey;
}

std::vector<std::string> chosen_by(const char* list) {
    std::vector<std::string> names;
    for (const auto& member : choose_members(invented_machine(), parse_member_list(list)).members) {
        names.push_back(member.options.name);
    }
    return names;
}

TEST(ChooseMembers, ByDefaultTheEngineReplacesOtherCpusAndTheFastestLeads) {
    const MemberChoice choice = choose_members(invented_machine(), {});
    ASSERT_EQ(choice.members.size(), 3U);
    EXPECT_EQ(choice.members[2].options.name, "Engine");
    EXPECT_EQ(choice.members[choice.lead].options.name, "RTX 4090");
}

TEST(ChooseMembers, ASlowedMemberLeadsOnlyIfItIsStillTheFastest) {
    const auto lead_of = [](const char* list) {
        return choose_members(invented_machine(), parse_member_list(list)).lead;
    };
    EXPECT_EQ(lead_of("cpu:slow=1.01,cpu"), 1U);
    EXPECT_EQ(lead_of("3060,4090:slow=4"), 1U);
    EXPECT_EQ(lead_of("3060,4090:slow=6"), 0U);
}

TEST(ChooseMembers, MatchesKindsIndicesAndPartsOfNames) {
    EXPECT_THAT(chosen_by("gpu"), ElementsAre("RTX 4090", "RTX 3060"));
    EXPECT_THAT(chosen_by("cpu:threads=2"), ElementsAre("Engine"));
    EXPECT_THROW(chosen_by("gpu:threads=2"), std::invalid_argument);
    EXPECT_THAT(chosen_by("2,0"), ElementsAre("RTX 3060", "Xeon"));
    EXPECT_THAT(chosen_by("4090"), ElementsAre("RTX 4090"));
    EXPECT_THAT(chosen_by("pocl,POCL"), ElementsAre("Xeon", "Xeon #2"));
}

TEST(ChooseMembers, ANameThatMatchesNothingUsableListsTheDevices) {
    EXPECT_THAT([] { chosen_by("old"); }, ThrowsMessage<std::invalid_argument>(testing::AllOf(
                                              HasSubstr("'old'"), HasSubstr("1: RTX 4090"),
                                              HasSubstr("it has no compiler"))));
}

}  // namespace
}  // namespace yoke::runtime
