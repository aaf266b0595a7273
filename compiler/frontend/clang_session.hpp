#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/frontend/build_options.hpp"

namespace clang {
class ASTContext;
class CompilerInstance;
class Preprocessor;
class SourceLocation;
}  // namespace clang

namespace llvm {
class LLVMContext;
class Module;
namespace vfs {
class FileSystem;
}
}  // namespace llvm

namespace yoke::compiler {

/// Where Clang finds OpenCL's types and macros. The file is part of the executable.
constexpr const char* opencl_header_path = "/<yoke>/opencl-c-base.h";

/// Warnings that older compilers let pass and Clang 15 or 16 made errors.
constexpr const char* tolerated_warnings[] = {"implicit-int", "int-conversion"};

enum class SignedOverflow : bool { wraps, is_undefined };

struct ParsedProgram {
    clang::ASTContext& context;
    /// Whether some version or extension of OpenCL C has a built-in function of this name.
    std::function<bool(const std::string&)> is_builtin_name;
};

/// The user's file, line and column, as a diagnostic gives them.
std::string source_position(const clang::ASTContext& context, clang::SourceLocation location);

/// Clang, set up for one source of OpenCL C. Call one of `preprocess`, `parse` and `generate_ir`,
/// once. The arguments must outlive the session.
class ClangSession {
public:
    ClangSession(const std::string& source, const BuildOptions& options,
                 const std::vector<std::string>& features);
    ClangSession(const ClangSession&) = delete;
    ClangSession& operator=(const ClangSession&) = delete;
    ~ClangSession();

    /// Lets `use` drive a preprocessor that has not yet entered the source and reads `files`.
    void preprocess(std::unique_ptr<llvm::vfs::FileSystem> files,
                    const std::function<void(clang::Preprocessor&)>& use);

    /// Parses a resolved source, and calls `use` if it has no errors.
    void parse(const std::function<void(const ParsedProgram&)>& use);

    /// One kernel of a resolved source and all that it reaches, as `spir64` IR with line tables,
    /// before any pass has run. Any pointers may alias. Null after an error.
    std::unique_ptr<llvm::Module> generate_ir(llvm::LLVMContext& context,
                                              const std::string& kernel_name,
                                              SignedOverflow overflow = SignedOverflow::wraps);

    bool failed() const;
    const std::string& log() const { return log_; }

private:
    void configure(const std::vector<std::string>& extra_arguments,
                   std::unique_ptr<llvm::vfs::FileSystem> files);

    const std::string& source_;
    std::vector<std::string> arguments_;
    std::string log_;
    std::unique_ptr<clang::CompilerInstance> clang_;
};

/// The first line of the first error in a resolved source. Empty if it has none.
std::string first_error(const std::string& source, BuildOptions options,
                        const std::vector<std::string>& features);

}  // namespace yoke::compiler
