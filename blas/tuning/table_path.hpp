#pragma once

#include <filesystem>

namespace yoke::blas {

/// Of the tuning table. Empty if there is no home folder.
std::filesystem::path usual_table_path();

}  // namespace yoke::blas
