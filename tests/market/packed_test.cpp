#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <thread>

#include "sparse/market/packing.hpp"
#include "tests/market/fixture.hpp"

namespace yoke::sparse {
namespace {

const std::string seven = real_banner + "1 1 1\n1 1 7\n";
const std::string eight = real_banner + "1 1 1\n1 1 8\n";

std::string gzip(const std::string& text, int level = 6) {
    std::string packed;
    market::Packer packer([&](std::string_view bytes) { packed += bytes; }, level);
    packer.write(text);
    packer.finish();
    return packed;
}

/// Of names and contents.
std::string tar(const std::vector<std::pair<std::string, std::string>>& files) {
    std::string bytes(1 << 20, '\0');
    std::size_t size = 0;
    archive* writer = archive_write_new();
    archive_write_set_format_pax(writer);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
    for (const auto& [name, text] : files) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
        archive_entry_set_size(entry, std::ssize(text));
        archive_write_header(writer, entry);
        archive_write_data(writer, text.data(), text.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return bytes.substr(0, size);
}

Triplets read_through_pipe(const std::string& bytes) {
    int ends[2];
    EXPECT_EQ(pipe(ends), 0);
    const std::jthread feeder([&] {
        for (const char byte : bytes) EXPECT_EQ(write(ends[1], &byte, 1), 1);
        close(ends[1]);
    });
    const std::unique_ptr<int, void (*)(int*)> closer(ends, [](int* end) { close(*end); });
    return read_matrix_market("/dev/fd/" + std::to_string(ends[0]));
}

TEST_F(Market, GzipIsFoundByContent) {
    EXPECT_EQ(dense(read(gzip(seven))), Dense{{7}});
    EXPECT_EQ(dense(read(gzip(seven) + std::string(100'000, '\0'))), Dense{{7}});
    EXPECT_EQ(dense(read(gzip(seven.substr(0, 20)) + gzip(seven.substr(20)))), Dense{{7}});
    EXPECT_EQ(dense(read_matrix_market(save(seven, "plain.mtx.gz"))), Dense{{7}});
    EXPECT_EQ(fault(gzip("")), ":1: the file is empty");
    EXPECT_THAT(fault(gzip(gzip(seven))), HasSubstr("compressed twice"));
}

TEST_F(Market, GzipMayEndAnywhereBetweenChunks) {
    for (std::size_t size = (1 << 16) - 60; size < (1 << 16); ++size) {
        std::string text = seven;
        text.resize(size, '%');
        EXPECT_EQ(dense(read(gzip(text, 0) + std::string(30, '\0'))), Dense{{7}}) << size;
    }
}

TEST_F(Market, GzipCutAnywhereIsRefused) {
    for (const std::string& packed : {gzip(seven), gzip(tar({{"a/a.mtx", seven}}))})
        for (std::size_t size = 2; size < packed.size(); ++size)
            EXPECT_THAT(fault(packed.substr(0, size)), HasSubstr("gzip data is cut short")) << size;

    write_matrix_market(folder / "long.gz", long_column());
    const std::string packed = contents_of(folder / "long.gz");
    EXPECT_THAT(fault(packed.substr(0, packed.size() - 4)),
                testing::ContainsRegex("^:[0-9]+: the gzip data is cut short"));
}

TEST_F(Market, DamagedGzipNeverReadsAsAnotherMatrix) {
    for (const std::string& text : {seven, tar({{"a/a.mtx", seven}})}) {
        std::string stored = gzip(text, 0);
        stored[stored.find("1 1 7") + 4] = '8';
        EXPECT_THAT(fault(stored), HasSubstr("checksum does not match"));
    }
    const std::string packed = gzip(seven);
    for (std::size_t bit = 0; bit < 8 * packed.size(); ++bit) {
        std::string damaged = packed;
        damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
        error_of([&] { EXPECT_EQ(dense(read(damaged)), Dense{{7}}) << bit; });
    }
}

TEST_F(Market, ArchiveGivesItsMainFileInAnyOrder) {
    std::vector<std::pair<std::string, std::string>> files = {
        {"a/", ""}, {"a/a.mtx", seven}, {"a/a_b.mtx", eight}, {"a/a_x.mtx", "broken"}};
    do {
        EXPECT_EQ(dense(read(gzip(tar(files)))), Dense{{7}});
    } while (std::ranges::next_permutation(files).found);
    EXPECT_EQ(dense(read(tar({{"b.mtx", eight}, {"./HB/a/a.mtx", seven}}))), Dense{{7}});
}

TEST_F(Market, ArchiveGivesItsOnlyMatrix) {
    EXPECT_EQ(dense(read(gzip(tar({{"README", "hi"}, {"._b.mtx", "x"}, {"b.mtx", seven}})))),
              Dense{{7}});
}

TEST_F(Market, BrokenOrAmbiguousArchiveIsRefused) {
    EXPECT_EQ(fault(gzip(tar({{"README", "hi"}}))), ": the archive holds no .mtx file");
    EXPECT_EQ(fault(gzip(tar({{"a.mtx", seven}, {"b.mtx", eight}}))),
              ": the archive holds 2 matrices; unpack it and choose one of 'a.mtx', 'b.mtx'");
    EXPECT_THAT(fault(gzip(tar({{"a/a.mtx", seven}, {"a/c.mtx", ""}, {"b/b.mtx", eight}}))),
                HasSubstr("one of 'a/a.mtx', 'b/b.mtx'"));
    EXPECT_THAT(fault(gzip(tar({{"a/a_b.mtx", eight}, {"a/a.mtx", seven + "1\n"}}))),
                HasSubstr("(a/a.mtx):4: the header claims 1 entries"));
    const std::string whole = tar({{"a/a.mtx", seven}});
    EXPECT_THAT(fault(whole.substr(0, whole.find("1 1 7"))), HasSubstr("tar archive is cut short"));
}

TEST_F(Market, PipeMayCarryAnyPacking) {
    for (const std::string& bytes :
         {seven, gzip(seven), gzip(tar({{"a/a_b.mtx", eight}, {"a/a.mtx", seven}}))})
        EXPECT_EQ(dense(read_through_pipe(bytes)), Dense{{7}});
}

TEST_F(Market, ImpossibleClaimIsRefusedWhereTheLengthIsUnknown) {
    const std::string text = real_banner + "9 9 1000000000000000\n";
    EXPECT_THAT(fault(gzip(text)), HasSubstr(":2: the header claims"));
    EXPECT_THAT(error_of([&] { read_through_pipe(text); }),
                testing::ContainsRegex(":2: .* needs 16000000000 MB of memory"));
}

}  // namespace
}  // namespace yoke::sparse
