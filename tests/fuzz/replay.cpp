// Stands in for libFuzzer: runs a target on each file of a folder, and on each start of the file.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** arguments) {
    if (count != 2) return 2;
    std::size_t files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(arguments[1])) {
        std::printf("%s\n", entry.path().c_str());
        std::fflush(stdout);
        std::ifstream file(entry.path(), std::ios::binary);
        const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
        // About 200 lengths, and always the whole.
        const std::size_t step = 1 + bytes.size() / 200;
        for (std::size_t size = bytes.size() % step; size <= bytes.size(); size += step)
            LLVMFuzzerTestOneInput(bytes.data(), size);
        ++files;
    }
    return files > 0 ? 0 : 1;
}
