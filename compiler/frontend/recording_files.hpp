#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/units.hpp"

namespace llvm::vfs {
class FileSystem;
}

namespace yoke::compiler {

using SnapshotsByPath = std::map<std::string, FileSnapshot>;

constexpr const char* embedded_header_folder = "/<headers>";

/// The real file system, with every path that is looked up recorded in `seen`, which must outlive
/// it. Contents are served from the record, so that it describes exactly what was compiled. The
/// `headers` lie over it, in `embedded_header_folder`.
std::unique_ptr<llvm::vfs::FileSystem> recording_files(SnapshotsByPath& seen,
                                                       std::span<const EmbeddedHeader> headers);

}  // namespace yoke::compiler
