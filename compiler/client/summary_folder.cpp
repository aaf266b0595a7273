#include "compiler/client/summary_folder.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <system_error>

#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/sealed_file.hpp"

namespace yoke::compiler {
namespace {

constexpr std::size_t max_file_bytes = 4 * max_source_bytes;

struct Assumption {
    std::string feature;
    bool is_present = false;
};

struct Entry {
    std::vector<Assumption> assumptions;
    Reply reply;
};

void fields(auto& archive, Assumption& assumption) {
    archive(assumption.feature, assumption.is_present);
}

void fields(auto& archive, Entry& entry) {
    archive(entry.assumptions, entry.reply);
}

std::string key_of(Request request) {
    request.features.clear();
    return content_hash(wire::encode(request));
}

std::string label_of(const std::string& key) {
    return "yoke-summary-1 " + std::string(protocol_argument) + ' ' + key;
}

void add_mentioned_features(std::string_view text, std::set<std::string>& features) {
    constexpr std::string_view letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (const std::string_view prefix : {"cl_khr_", "__opencl_c_"}) {
        for (std::size_t at = 0; (at = text.find(prefix, at)) != text.npos;) {
            const std::size_t end = std::min(text.find_first_not_of(letters, at), text.size());
            features.emplace(text.substr(at, end - at));
            at = end;
        }
    }
    if (text.find("__IMAGE_SUPPORT__") != text.npos) features.emplace("__opencl_c_images");
}

bool has_feature(const Request& request, const std::string& feature) {
    return std::ranges::count(request.features, feature) > 0;
}

bool is_absent_or_unchanged(const Dependency& dependency) {
    const FileSnapshot now = take_snapshot(dependency.path, max_source_bytes);
    return now.kind != FileSnapshot::Kind::file || now.fingerprint() == dependency.fingerprint;
}

}  // namespace

std::optional<std::string> SummaryFolder::find(const Request& request) const {
    if (folder_.empty()) return std::nullopt;
    const std::string key = key_of(request);
    const std::optional<std::string> body =
        unsealed(take_snapshot(folder_ / key, max_file_bytes).contents, label_of(key));
    std::optional<Entry> entry = body ? wire::decode<Entry>(*body) : std::nullopt;
    const auto holds = [&](const Assumption& assumption) {
        return has_feature(request, assumption.feature) == assumption.is_present;
    };
    if (!entry || !std::ranges::all_of(entry->assumptions, holds) ||
        !std::ranges::all_of(entry->reply.dependencies, is_absent_or_unchanged)) {
        return std::nullopt;
    }
    return std::move(entry->reply.answer);
}

void SummaryFolder::store(const Request& request, const Reply& reply) const {
    if (folder_.empty()) return;
    std::set<std::string> features;
    add_mentioned_features(request.source, features);
    add_mentioned_features(request.options, features);
    for (const EmbeddedHeader& header : request.headers)
        add_mentioned_features(header.source, features);
    for (const Dependency& file : reply.dependencies)
        add_mentioned_features(take_snapshot(file.path, max_source_bytes).contents, features);
    Entry entry{{}, reply};
    for (const std::string& feature : features)
        entry.assumptions.push_back({feature, has_feature(request, feature)});

    const std::string key = key_of(request);
    constexpr mode_t mode = S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH;
    if (const int error = write_sealed(folder_ / key, label_of(key), wire::encode(entry), mode)) {
        throw std::system_error(error, std::generic_category(),
                                "cannot write a summary to " + folder_.string());
    }
}

}  // namespace yoke::compiler
