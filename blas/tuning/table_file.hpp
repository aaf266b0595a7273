#pragma once

// The file that `yoke tune` writes: JSON with a list for each library. A missing file has empty
// lists. Both functions throw std::runtime_error, naming the file and the cause.

#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>

#include "blas/tuning/table_path.hpp"

namespace yoke::blas {

using Json = nlohmann::json;

void read_table_list(const std::filesystem::path& path, const char* name,
                     const std::function<void(const Json&)>& visit);

/// It replaces the entries that agree with it in all `keys`, and keeps all else. Other processes
/// may do so at the same time.
void store_in_table_list(const std::filesystem::path& path, const char* name, const Json& entry,
                         std::initializer_list<const char*> keys);

template <class Enum>
Enum named(const Json& object, const char* key, std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, object.at(key).get<std::string>());
    if (found == names.end()) throw std::runtime_error(std::string("an unknown ") + key);
    return static_cast<Enum>(found - names.begin());
}

}  // namespace yoke::blas
