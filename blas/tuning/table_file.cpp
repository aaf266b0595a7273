#include "blas/tuning/table_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

namespace yoke::blas {
namespace {

namespace fs = std::filesystem;

constexpr const char* format_name = "yoke-tuning";
constexpr int format_version = 1;
constexpr std::uintmax_t max_file_bytes = 16 << 20;
constexpr int max_nesting = 16;

Json read_document(const fs::path& path) {
    if (path.empty() || !fs::exists(path))
        return {{"format", format_name}, {"version", format_version}};
    if (!fs::is_regular_file(path) || fs::file_size(path) > max_file_bytes)
        throw std::runtime_error("it is not a plain file of up to 16 MiB");
    std::ifstream file(path);
    if (!file) throw std::system_error(errno, std::generic_category());
    Json json = Json::parse(file, [](int depth, Json::parse_event_t, const Json&) {
        if (depth > max_nesting) throw std::runtime_error("it is nested more than 16 deep");
        return true;
    });
    if (!json.is_object() || json["format"] != format_name)
        throw std::runtime_error("it is not a tuning table");
    if (json["version"] != format_version)
        throw std::runtime_error("it is not of version 1, the only one that this release reads");
    return json;
}

void naming_the_file(const fs::path& path, const auto& body) {
    try {
        body();
    } catch (const std::exception& error) {
        throw std::runtime_error("the tuning table " + path.string() +
                                 " cannot be used: " + error.what());
    }
}

class FolderLock {
public:
    explicit FolderLock(const fs::path& folder)
        : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
        // Where there are no locks, the last writer still leaves a whole file.
        if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
    }
    ~FolderLock() {
        if (descriptor_ >= 0) close(descriptor_);
    }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor_;
};

void replace_file(const fs::path& path, const std::string& text) {
    const fs::path draft = path.string() + "." + std::to_string(getpid());
    std::ofstream file(draft);
    if (!(file << text << '\n' << std::flush)) {
        const int cause = errno;
        std::error_code ignored;
        fs::remove(draft, ignored);
        throw std::system_error(cause, std::generic_category());
    }
    fs::rename(draft, path);
}

Json::array_t& list_in(Json& json, const std::string& name) {
    Json& list = json.emplace(name, Json::array()).first.value();
    if (!list.is_array()) throw std::runtime_error(name + " is not a list");
    return list.get_ref<Json::array_t&>();
}

}  // namespace

fs::path usual_table_path() {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return fs::path(value ? value : "");
    };
    if (fs::path named = variable("YOKE_TUNING"); !named.empty()) return named;
    if (const fs::path data = variable("XDG_DATA_HOME"); data.is_absolute())
        return data / "yoke/tuning.json";
    const fs::path home = variable("HOME");
    return home.empty() ? home : home / ".local/share/yoke/tuning.json";
}

void read_table_list(const fs::path& path, const char* name,
                     const std::function<void(const Json&)>& visit) {
    naming_the_file(path, [&] {
        Json json = read_document(path);
        for (const Json& entry : list_in(json, name)) visit(entry);
    });
}

void store_in_table_list(const fs::path& path, const char* name, const Json& entry,
                         std::initializer_list<const char*> keys) {
    naming_the_file(path, [&] {
        const fs::path file = fs::weakly_canonical(fs::absolute(path));
        fs::create_directories(file.parent_path());
        const FolderLock lock(file.parent_path());
        Json json = read_document(file);
        Json::array_t& list = list_in(json, name);
        std::erase_if(list, [&](const Json& old) {
            return std::ranges::all_of(
                keys, [&](const char* key) { return old.at(key) == entry.at(key); });
        });
        list.push_back(entry);
        replace_file(file, json.dump(1, ' ', false, Json::error_handler_t::replace));
    });
}

}  // namespace yoke::blas
