#include "blas/tuning/table.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace yoke::blas {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* format_name = "yoke-tuning";
constexpr int format_version = 1;
constexpr std::uintmax_t max_file_bytes = 16 << 20;
constexpr int max_nesting = 16;

constexpr std::pair<const char*, Index GemmShape::*> shape_fields[] = {
    {"rows", &GemmShape::rows},
    {"columns", &GemmShape::columns},
    {"depth", &GemmShape::depth},
    {"batch", &GemmShape::batch}};

constexpr std::pair<const char*, Index GemmParameters::*> parameter_fields[] = {
    {"rows", &GemmParameters::rows},
    {"columns", &GemmParameters::columns},
    {"depth", &GemmParameters::depth},
    {"item_rows", &GemmParameters::item_rows},
    {"item_columns", &GemmParameters::item_columns},
    {"stages", &GemmParameters::stages},
    {"registers", &GemmParameters::registers},
    {"slices", &GemmParameters::slices},
    {"panel_rows", &GemmParameters::panel_rows}};

template <class Enum>
Enum named(const Json& object, const char* key, std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, object.at(key).get<std::string>());
    if (found == names.end()) throw std::runtime_error(std::string("an unknown ") + key);
    return static_cast<Enum>(found - names.begin());
}

void read_fields(const Json& object, auto& into, const auto& fields) {
    for (const auto& [key, field] : fields) {
        const Json& number = object.at(key);
        if (!number.is_number_unsigned() || number > Index{1} << 40)
            throw std::runtime_error(std::string(key) + " is not a whole number up to 2^40");
        into.*field = number.get<Index>();
    }
}

TuningTable::Entry entry_of(const Json& json) {
    TuningTable::Entry entry{json.at("member").get<std::string>(),
                             named<Precision>(json, "precision", precision_names)};
    read_fields(json.at("shape"), entry.shape, shape_fields);
    const Json& parameters = json.at("parameters");
    read_fields(parameters, entry.parameters, parameter_fields);
    entry.parameters.method =
        named<GemmParameters::Method>(parameters, "method", GemmParameters::method_names);
    entry.parameters.uses_tensor_cores = parameters.at("tensor_cores").get<bool>();
    return entry;
}

Json json_of(const TuningTable::Entry& entry) {
    Json json{{"member", entry.member},
              {"precision", precision_names[static_cast<std::size_t>(entry.precision)]}};
    for (const auto& [key, field] : shape_fields) json["shape"][key] = entry.shape.*field;
    Json& parameters = json["parameters"];
    for (const auto& [key, field] : parameter_fields) parameters[key] = entry.parameters.*field;
    parameters["method"] =
        GemmParameters::method_names[static_cast<std::size_t>(entry.parameters.method)];
    parameters["tensor_cores"] = entry.parameters.uses_tensor_cores;
    return json;
}

Json read_document(const fs::path& path) {
    if (path.empty() || !fs::exists(path))
        return {{"format", format_name}, {"version", format_version}, {"gemm", Json::array()}};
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
    if (!json["gemm"].is_array()) throw std::runtime_error("it has no list named gemm");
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

}  // namespace

fs::path TuningTable::usual_path() {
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

TuningTable TuningTable::read(const fs::path& path) {
    TuningTable table;
    naming_the_file(path, [&] {
        const Json json = read_document(path);
        for (const Json& entry : json["gemm"]) table.entries_.push_back(entry_of(entry));
    });
    return table;
}

void TuningTable::store(const fs::path& path, const Entry& entry) {
    naming_the_file(path, [&] {
        const fs::path file = fs::weakly_canonical(fs::absolute(path));
        fs::create_directories(file.parent_path());
        const FolderLock lock(file.parent_path());
        Json json = read_document(file);
        std::erase_if(json["gemm"].get_ref<Json::array_t&>(), [&](const Json& stored) {
            const Entry old = entry_of(stored);
            return old.member == entry.member && old.precision == entry.precision &&
                   old.shape == entry.shape;
        });
        json["gemm"].push_back(json_of(entry));
        replace_file(file, json.dump(1, ' ', false, Json::error_handler_t::replace));
    });
}

const GemmParameters* TuningTable::find(const Member& member, Precision precision,
                                        const GemmShape& shape) const {
    const GemmParameters* nearest = nullptr;
    double least_factor = 1.5;
    for (const Entry& entry : entries_) {
        if (entry.precision != precision || entry.member != member.identity) continue;
        double factor = 1;
        for (const auto& [key, field] : shape_fields) {
            const auto [small, large] = std::minmax(entry.shape.*field, shape.*field);
            factor = std::max(factor, 1.0 * large / std::max<Index>(small, 1));
        }
        if (factor > least_factor || !entry.parameters.suits(member, precision)) continue;
        least_factor = factor;
        nearest = &entry.parameters;
    }
    return nearest;
}

}  // namespace yoke::blas
