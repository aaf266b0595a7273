#pragma once

#include <map>
#include <memory>
#include <string>

#include "compiler/client/file_snapshot.hpp"

namespace llvm::vfs {
class FileSystem;
}

namespace yoke::compiler {

using SnapshotsByPath = std::map<std::string, FileSnapshot>;

/// The real file system, with every path that is looked up recorded in `seen`, which must outlive
/// it. Contents are served from the record, so that it describes exactly what was compiled.
std::unique_ptr<llvm::vfs::FileSystem> recording_files(SnapshotsByPath& seen);

}  // namespace yoke::compiler
