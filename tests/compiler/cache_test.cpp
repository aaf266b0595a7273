#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/reply_cache.hpp"
#include "tests/compiler/compiler_fixture.hpp"

namespace yoke::compiler {
namespace {

const std::string includer = "#include \"value.h\"\nconstant int x = VALUE;";

class Caching : public CompilerTest {
protected:
    void SetUp() override {
        CompilerTest::SetUp();
        write_file("starts", "");
        use_script("echo >> '" + (folder / "starts").string() + "'; exec \"$real\" \"$@\"");
    }

    std::uintmax_t starts() const { return fs::file_size(folder / "starts"); }

    std::vector<fs::path> entries() const {
        std::vector<fs::path> paths;
        for (const auto& file : fs::recursive_directory_iterator(folder / "cache")) {
            if (file.is_regular_file()) paths.push_back(file);
        }
        return paths;
    }
};

TEST_F(Caching, HitStartsNoProcessAndGivesTheSameProgram) {
    write_file("value.h",
               "#define VALUE 1\nkernel void k(global int* a) { *a = get_group_id(0); }");
    const CompiledProgram first = built(includer);
    EXPECT_EQ(wire::encode(built(includer)), wire::encode(first));
    EXPECT_EQ(starts(), 1U);
}

TEST_F(Caching, EachKernelIsAnalysedOnce) {
    const CompiledProgram program =
        built(plain_kernel + "kernel void count(global int* a) { while (atomic_inc(a)); }");
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(client().analyse(program, "k").whole_reason, "");
        EXPECT_NE(client().analyse(program, "count").whole_reason, "");
    }
    EXPECT_EQ(starts(), 3U);
}

TEST_F(Caching, SourceOptionsDialectAndCompilerAreAllPartOfTheKey) {
    built(plain_kernel);
    built(plain_kernel + ' ');
    built(plain_kernel, "-DX");
    dialect.features.clear();
    built(plain_kernel);
    std::ofstream(executable, std::ios::app) << "# A new build.\n";
    built(plain_kernel);
    EXPECT_EQ(starts(), 5U);
}

TEST_F(Caching, NoticesAnEditThatKeepsAHeadersSizeAndDate) {
    write_file("value.h", "#define VALUE 1");
    const auto date = fs::last_write_time("value.h");
    EXPECT_THAT(resolved(includer), HasSubstr("x=1;"));
    write_file("value.h", "#define VALUE 2");
    fs::last_write_time("value.h", date);
    EXPECT_THAT(resolved(includer), HasSubstr("x=2;"));
}

TEST_F(Caching, NoticesAHeaderThatAppearsEarlierInTheSearch) {
    const std::string options = "-I missing -I empty -I last";
    fs::create_directory("empty");
    write_file("last/value.h", "#define VALUE 1");
    EXPECT_THAT(resolved(includer, options), HasSubstr("x=1;"));
    write_file("empty/value.h", "#define VALUE 2");
    EXPECT_THAT(resolved(includer, options), HasSubstr("x=2;"));
    write_file("missing/value.h", "#define VALUE 3");
    EXPECT_THAT(resolved(includer, options), HasSubstr("x=3;"));
}

TEST_F(Caching, NoticesAHeaderThatWasOnlyAskedAbout) {
    const std::string source = "#if __has_include(<sub/a.h>)\nconstant int found = 1;\n#endif\n";
    EXPECT_THAT(resolved(source), Not(HasSubstr("found")));
    write_file("sub/a.h", "");
    EXPECT_THAT(resolved(source), HasSubstr("found"));
}

TEST_F(Caching, WorkingFolderMattersOnlyToProgramsThatIncludeFromIt) {
    write_file("value.h", "#define VALUE 1");
    write_file("other/value.h", "#define VALUE 2");
    built(plain_kernel);
    EXPECT_THAT(resolved(includer), HasSubstr("x=1;"));
    fs::current_path("other");
    built(plain_kernel);
    EXPECT_THAT(resolved(includer), HasSubstr("x=2;"));
    EXPECT_EQ(starts(), 3U);
}

TEST_F(Caching, ProgramThatReadsTheClockIsNotKept) {
    for (const std::string macro : {"__DATE__", "__TIME__", "__TIMESTAMP__"}) {
        built("constant char stamp[] = " + macro + ";");
    }
    EXPECT_FALSE(fs::exists("cache"));
}

TEST_F(Caching, DamagedEntryIsRebuilt) {
    const std::string expected = built(plain_kernel).whole_source;
    const fs::path entry = entries().at(0);
    const std::string intact = take_snapshot(entry, max_source_bytes).contents;
    std::string altered = intact;
    altered[altered.find("= 1;") + 2] = '2';
    for (const std::string& damaged : {altered, intact.substr(0, 100), std::string()}) {
        write_file(entry, damaged);
        EXPECT_EQ(built(plain_kernel).whole_source, expected);
    }
    EXPECT_EQ(starts(), 4U);
}

TEST_F(Caching, IsPrivateAndIsIgnoredWhereverItIsNot) {
    built(plain_kernel);
    const fs::path entry = entries().at(0);
    std::uintmax_t expected = 1;
    for (const fs::path& path : {folder / "cache", folder / "cache/compiler", entry}) {
        const fs::perms own = fs::status(path).permissions();
        EXPECT_EQ(own & ~fs::perms::owner_all, fs::perms::none) << path;
        for (const fs::perms opened : {fs::perms::group_write, fs::perms::others_write}) {
            fs::permissions(path, own | opened);
            built(plain_kernel);
            EXPECT_EQ(starts(), ++expected) << path;
        }
        fs::permissions(path, own);
    }
    built(plain_kernel);
    EXPECT_EQ(starts(), expected);
}

TEST_F(Caching, UnusableFolderOnlyCostsTime) {
    write_file("cache", "a file");
    EXPECT_EQ(built(plain_kernel).kernels.size(), 1U);
}

TEST_F(Caching, CrashIsNotRemembered) {
    use_script("test -e mended && exec \"$real\" \"$@\"; exit 3");
    EXPECT_THAT(failure_log(plain_kernel), HasSubstr("status 3"));
    write_file("mended", "");
    built(plain_kernel);
}

TEST_F(Caching, ThreadsThatBuildOneProgramLeaveOneEntry) {
    std::vector<std::jthread> threads(4);
    for (auto& thread : threads) thread = std::jthread([&] { built(plain_kernel); });
    threads.clear();
    EXPECT_EQ(entries().size(), 1U);
}

TEST_F(Caching, StaysWithinItsCapacityAndKeepsTheNewest) {
    constexpr std::uintmax_t capacity_bytes = 64 << 10;
    const ReplyCache cache({folder / "cache", capacity_bytes});
    for (int number = 0; number < 300; ++number) {
        const std::string key = content_hash(std::to_string(number));
        cache.store(key, {std::string(1000, 'x')});
        ASSERT_TRUE(cache.find(key));
    }
    std::uintmax_t total_bytes = 0;
    for (const fs::path& entry : entries()) total_bytes += fs::file_size(entry);
    EXPECT_THAT(total_bytes,
                testing::AllOf(testing::Gt(capacity_bytes / 2), testing::Le(capacity_bytes)));
}

/// Keys of one subfolder, which has room for three entries of `body`.
class OneShard : public Caching {
protected:
    static std::string key(char last) { return std::string(31, '0') + last; }
    fs::path path_of(char last) const { return folder / "cache/auto/0" / key(last); }
    static void age(const fs::path& path, int hours) {
        fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
    }
    CacheFolder section() const { return {{folder / "cache", 32 * 16 * 3500}, history_section}; }

    const std::string body = std::string(1000, 'x');
};

TEST_F(OneShard, DropsTheEntryLongestUnused) {
    for (const char last : {'1', '2', '3'}) {
        section().store(key(last), body);
        age(path_of(last), '9' - last);
    }
    EXPECT_TRUE(section().find(key('1')));
    section().store(key('4'), body);
    EXPECT_THAT(entries(), testing::UnorderedElementsAre(path_of('1'), path_of('3'), path_of('4')));
}

TEST_F(OneShard, EntryThatCannotFitPushesNothingOut) {
    section().store(key('1'), body);
    section().store(key('2'), std::string(3500, 'x'));
    EXPECT_THAT(entries(), ElementsAre(path_of('1')));
}

TEST_F(OneShard, RemovesAbandonedDraftsButNoFileOfTheUsers) {
    section().store(key('1'), body);
    const fs::path abandoned = path_of('2') += ".draft-abcdef";
    const fs::path fresh = path_of('3') += ".draft-abcdef";
    const fs::path notes = folder / "cache/auto/0/notes.txt";
    for (const fs::path& path : {abandoned, fresh, notes}) write_file(path, "half");
    for (const fs::path& path : {abandoned, notes}) age(path, 2);
    section().store(key('1'), body);
    EXPECT_THAT(entries(), testing::UnorderedElementsAre(path_of('1'), fresh, notes));
}

TEST_F(Caching, WritersThatRaceAndAreKilledNeverLeaveAPartOfAnEntry) {
    const CacheFolder section({folder / "cache"}, compiler_section);
    const std::string key = content_hash("key");
    const auto body = [](char letter) { return std::string(1 << 20, letter); };
    section.store(key, body('a'));
    for (int round = 0; round < 10; ++round) {
        std::vector<pid_t> writers;
        for (const char letter : {'a', 'b', 'c'}) {
            writers.push_back(fork());
            ASSERT_GE(writers.back(), 0);
            if (writers.back() != 0) continue;
            for (int count = 0; count < 1000; ++count) section.store(key, body(letter));
            _exit(0);
        }
        for (const pid_t writer : writers) {
            usleep(500 * round);
            kill(writer, SIGKILL);
            waitpid(writer, nullptr, 0);
            const std::string found = section.find(key).value_or("?");
            EXPECT_TRUE(found == body(found[0]));
        }
    }
}

}  // namespace
}  // namespace yoke::compiler
