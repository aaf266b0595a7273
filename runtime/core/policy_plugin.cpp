#include "runtime/core/policy_plugin.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cstring>
#include <fstream>

#include "include/yoke/policy.h"

namespace yoke::runtime {
namespace {

using namespace scheduler;

class PluginPolicy final : public BalancePolicy {
public:
    explicit PluginPolicy(const yoke_policy& plugin) : plugin_(plugin) {}

    Chunks plan(const LaunchFacts& facts) override {
        const yoke_launch launch = launch_of(facts);
        std::vector<yoke_chunk> written(max_chunks);
        // A count past the capacity must still be refused.
        written.resize(std::min<std::size_t>(plugin_.plan(&launch, written.data(), max_chunks),
                                             max_chunks + 1));
        Chunks chunks;
        for (const auto& [begin, end, member, seconds] : written) {
            const auto id = static_cast<MemberId>(std::min<std::size_t>(member, max_members));
            chunks.push_back({{begin, end}, member == YOKE_ANY_MEMBER ? any_member : id, seconds});
        }
        return chunks;
    }

    bool learns() const override { return plugin_.observe != nullptr; }

    void observe(const LaunchFacts& facts, const Chunks& chunks) override {
        const yoke_launch launch = launch_of(facts);
        std::vector<yoke_chunk> ran;
        for (const auto& [slabs, member, seconds] : chunks) {
            ran.push_back({slabs.begin, slabs.end, static_cast<std::uint32_t>(member), seconds});
        }
        plugin_.observe(&launch, ran.data(), ran.size());
    }

private:
    yoke_launch launch_of(const LaunchFacts& facts) {
        members_.clear();
        for (const auto& [name, weight, peak_rate, can_run] : facts.members) {
            members_.push_back({name.c_str(), weight, peak_rate, can_run});
        }
        return {facts.kernel.c_str(),
                facts.work_items,
                facts.slabs,
                facts.groups_per_slab,
                static_cast<std::uint32_t>(members_.size()),
                members_.data()};
    }

    const yoke_policy& plugin_;
    std::vector<yoke_member> members_;
};

/// The loader maps a library's segments without looking at its length, and dies on touching them.
bool is_truncated(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    const auto read = [&](auto& value) {
        return bool(stream.read(reinterpret_cast<char*>(&value), sizeof value));
    };
    ElfW(Ehdr) header{};
    const bool has_header = read(header);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] == ELFCLASS32)
        return false;
    if (!has_header) return true;
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(file, error);
    stream.seekg(static_cast<std::streamoff>(header.e_phoff));
    for (unsigned index = 0; index < header.e_phnum; ++index) {
        ElfW(Phdr) segment{};
        if (!read(segment) || segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
            return true;
    }
    return false;
}

}  // namespace

std::unique_ptr<BalancePolicy> load_policy_plugin(const std::filesystem::path& file,
                                                  const std::string& parameters) {
    const auto refusal = [&](const std::string& cause) {
        return std::invalid_argument(fmt::format("the plug-in {} {}", file.string(), cause));
    };
    if (is_truncated(file)) throw refusal("is truncated");
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library) throw refusal(std::string("cannot be loaded: ") + dlerror());

    const auto* plugin = static_cast<const yoke_policy*>(dlsym(library, "yoke_policy_plugin"));
    if (!plugin) throw refusal("is not a Yoke policy: it does not define yoke_policy_plugin");
    if (plugin->version != YOKE_POLICY_VERSION) {
        throw refusal(
            fmt::format("is for version {} of the interface, and this Yoke has version {}",
                        plugin->version, YOKE_POLICY_VERSION));
    }
    if (!plugin->plan) throw refusal("has no plan function");
    if (!plugin->start && !parameters.empty()) throw refusal("takes no parameters");
    if (const char* complaint = plugin->start ? plugin->start(parameters.c_str()) : nullptr) {
        throw refusal(std::string("did not start: ") + complaint);
    }
    return std::make_unique<PluginPolicy>(*plugin);
}

}  // namespace yoke::runtime
