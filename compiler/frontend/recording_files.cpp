#include "compiler/frontend/recording_files.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

#include "compiler/client/protocol.hpp"

namespace yoke::compiler {
namespace {

using llvm::ErrorOr;
using llvm::vfs::Status;
using Kind = FileSnapshot::Kind;

class SnapshotFile : public llvm::vfs::File {
public:
    SnapshotFile(Status status, const std::string& contents)
        : status_(std::move(status)), contents_(contents) {}

    ErrorOr<Status> status() override { return status_; }
    std::error_code close() override { return {}; }
    ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& /*name*/,
                                                           int64_t /*size*/, bool /*terminated*/,
                                                           bool /*is_volatile*/) override {
        return llvm::MemoryBuffer::getMemBuffer(contents_, status_.getName());
    }

private:
    Status status_;
    const std::string& contents_;
};

class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
    explicit RecordingFileSystem(SnapshotsByPath& seen)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), seen_(seen) {}

    ErrorOr<Status> status(const llvm::Twine& path) override {
        const FileSnapshot& snapshot = record(path.str());
        if (snapshot.kind == Kind::absent)
            return make_error_code(std::errc::no_such_file_or_directory);
        if (snapshot.kind == Kind::refused)
            return make_error_code(std::errc::operation_not_permitted);
        const ErrorOr<Status> real = ProxyFileSystem::status(path);
        if (!real) return real.getError();
        return Status::copyWithNewSize(*real, snapshot.contents.size());
    }

    ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
        const ErrorOr<Status> found = status(path);
        if (!found) return found.getError();
        if (found->isDirectory()) return make_error_code(std::errc::is_a_directory);
        return std::make_unique<SnapshotFile>(*found, record(path.str()).contents);
    }

private:
    const FileSnapshot& record(const std::string& path) {
        const auto [entry, is_new] = seen_.try_emplace(path);
        if (is_new) entry->second = take_snapshot(path, max_source_bytes);
        return entry->second;
    }

    SnapshotsByPath& seen_;
};

}  // namespace

std::unique_ptr<llvm::vfs::FileSystem> recording_files(SnapshotsByPath& seen,
                                                       std::span<const EmbeddedHeader> headers) {
    auto real = std::make_unique<RecordingFileSystem>(seen);
    if (headers.empty()) return real;
    auto embedded = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    for (const auto& [name, source] : headers) {
        // This refuses a second file of one name.
        embedded->addFile(std::filesystem::path(embedded_header_folder).append(name).string(), 0,
                          llvm::MemoryBuffer::getMemBufferCopy(source + '\n'));
    }
    // Clang searches only folders that exist, and a name may lead straight out of this one.
    embedded->addFile(embedded_header_folder, 0, llvm::MemoryBuffer::getMemBuffer(""), std::nullopt,
                      std::nullopt, llvm::sys::fs::file_type::directory_file);
    auto both = std::make_unique<llvm::vfs::OverlayFileSystem>(real.release());
    both->pushOverlay(embedded);
    // Relative paths are always the real file system's.
    embedded->setCurrentWorkingDirectory("/<nowhere>/<nothing>");
    return both;
}

}  // namespace yoke::compiler
