#include "compiler/frontend/clang_session.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <set>

namespace yoke::compiler {
namespace {

constexpr const char* opencl_header = "#pragma clang system_header\n"
#include "opencl-c-base.h.inc"
    ;

constexpr const char* silenced_warnings[] = {
    // Other vendors' pragmas and attributes.
    "ignored-pragmas",
    "unknown-pragmas",
    "unknown-attributes",
    // Clang holds these back inside macros, which a resolved source no longer shows.
    "constant-logical-operand",
    "parentheses-equality",
    "tautological-compare",
    "unused-value",
};

/// Features that Clang's header claims for `spir64` unless told otherwise.
constexpr const char* header_features[] = {
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_read_write_images",
    "__opencl_c_work_group_collective_functions",
};

/// Two names for one thing. Clang refuses a target that has only one of them.
constexpr std::pair<const char*, const char*> synonyms[] = {
    {"cl_khr_fp64", "__opencl_c_fp64"},
    {"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"},
};

void add_feature_arguments(const std::vector<std::string>& features,
                           std::vector<std::string>& arguments) {
    std::set<std::string> enabled(features.begin(), features.end());
    // NVIDIA's driver compiles `half` arithmetic without offering it, and programs count on that.
    enabled.insert("cl_khr_fp16");
    for (const auto& [extension, feature] : synonyms) {
        if (enabled.contains(extension) || enabled.contains(feature)) {
            enabled.insert({extension, feature});
        }
    }
    if (!enabled.contains("__opencl_c_images")) {
        enabled.erase("cl_khr_3d_image_writes");
        enabled.erase("__opencl_c_3d_image_writes");
        enabled.erase("__opencl_c_read_write_images");
    }
    std::string list = "-cl-ext=-all,+__cl_clang_function_pointers";
    for (const std::string& name : enabled) list += ",+" + name;
    arguments.push_back(list);
    for (const std::string name : header_features) {
        if (!enabled.contains(name)) arguments.push_back("-D__undef_" + name);
    }
}

void add_warning_arguments(const BuildOptions& options, std::vector<std::string>& arguments) {
    if (options.hide_warnings) arguments.emplace_back("-w");
    if (options.warnings_are_errors) arguments.emplace_back("-Werror");
    for (const std::string name : silenced_warnings) arguments.push_back("-Wno-" + name);
    if (options.warnings_are_errors) return;
    for (const std::string name : tolerated_warnings) arguments.push_back("-Wno-error=" + name);
}

/// The overloads of a built-in function. Nothing if `name` is not one.
std::optional<std::vector<clang::NamedDecl*>> find_builtins(clang::Sema& sema,
                                                            clang::IdentifierInfo& name) {
    if (name.getBuiltinID() != 0) return std::nullopt;
    clang::LookupResult found(sema, &name, {}, clang::Sema::LookupOrdinaryName);
    found.suppressDiagnostics();
    if (!sema.LookupBuiltin(found)) return std::nullopt;
    return std::vector<clang::NamedDecl*>(found.begin(), found.end());
}

/// Clang declares a built-in only when a lookup finds nothing else, so a program's own `dot` would
/// hide all of OpenCL's. Drivers declare them up front and the program's is one more overload. This
/// watches the parser, and declares the built-ins beside such a function before any body is read.
class BuiltinOverloadKeeper {
public:
    void watch(clang::Sema& sema) {
        const clang::FunctionDecl* current = sema.getCurFunctionDecl();
        if (current == nullptr || current == last_body_) return;
        last_body_ = current;
        clang::Decl* next = last_seen_
                                ? last_seen_->getNextDeclInContext()
                                : *sema.getASTContext().getTranslationUnitDecl()->decls_begin();
        for (; next != nullptr; next = next->getNextDeclInContext()) {
            last_seen_ = next;
            if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(next))
                keep(sema, *function);
        }
    }

private:
    void keep(clang::Sema& sema, const clang::FunctionDecl& function) {
        clang::IdentifierInfo* name = function.getIdentifier();
        if (name == nullptr || function.isImplicit() || !kept_.insert(name).second) return;
        const auto builtins = find_builtins(sema, *name);
        if (!builtins) return;
        for (clang::NamedDecl* builtin : *builtins) {
            const auto is_replaced_by = [&](clang::NamedDecl* own) {
                return own->getAsFunction() != nullptr &&
                       !sema.IsOverload(own->getAsFunction(), builtin->getAsFunction(), false);
            };
            if (llvm::none_of(function.getDeclContext()->lookup(name), is_replaced_by)) {
                sema.IdResolver.tryAddTopLevelDecl(builtin, name);
            }
        }
    }

    const clang::FunctionDecl* last_body_ = nullptr;
    clang::Decl* last_seen_ = nullptr;
    std::set<const clang::IdentifierInfo*> kept_;
};

/// Clang takes `(f)(x)` for a function pointer, which older compilers did not. The extension that
/// allows those is on only at a closing parenthesis, because Clang 16 crashes on real ones.
void allow_parenthesised_callee(clang::Sema& sema, const clang::Token& token) {
    sema.getOpenCLOptions().enable("__cl_clang_function_pointers", token.is(clang::tok::r_paren));
}

template <class Action>
class Parsing : public Action {
public:
    using Action::Action;

protected:
    void ExecuteAction() override {
        clang::CompilerInstance& clang = this->getCompilerInstance();
        clang.getPreprocessor().setTokenWatcher(
            [&clang, keeper = BuiltinOverloadKeeper()](const clang::Token& token) mutable {
                if (!clang.hasSema()) return;
                keeper.watch(clang.getSema());
                allow_parenthesised_callee(clang.getSema(), token);
            });
        Action::ExecuteAction();
    }
};

class ParseAction : public Parsing<clang::SyntaxOnlyAction> {
public:
    explicit ParseAction(const std::function<void(const ParsedProgram&)>& use) : use_(use) {}

private:
    void ExecuteAction() override {
        Parsing::ExecuteAction();
        clang::CompilerInstance& clang = getCompilerInstance();
        if (clang.getDiagnostics().hasErrorOccurred()) return;
        const auto is_builtin_name = [&](const std::string& name) {
            return find_builtins(clang.getSema(), clang.getASTContext().Idents.get(name))
                .has_value();
        };
        use_({clang.getASTContext(), is_builtin_name});
    }

    const std::function<void(const ParsedProgram&)>& use_;
};

/// Holds back the code generator until the whole program has been read, and then keeps from it the
/// functions that one kernel does not reach. Generating them costs several times the parse.
class KernelFilter : public clang::MultiplexConsumer {
public:
    KernelFilter(std::vector<std::unique_ptr<clang::ASTConsumer>> generator,
                 std::string kernel_name)
        : MultiplexConsumer(std::move(generator)), kernel_name_(std::move(kernel_name)) {}

    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        declarations_.insert(declarations_.end(), group.begin(), group.end());
        return true;
    }

    void HandleTranslationUnit(clang::ASTContext& context) override {
        for (const clang::Decl* declaration : declarations_) add_root(*declaration);
        while (!pending_.empty()) visit(pending_.pop_back_val());
        for (clang::Decl* declaration : declarations_) {
            if (has_second_names_ || !llvm::isa<clang::FunctionDecl>(declaration) ||
                reached_.contains(declaration->getCanonicalDecl())) {
                MultiplexConsumer::HandleTopLevelDecl(clang::DeclGroupRef(declaration));
            }
        }
        MultiplexConsumer::HandleTranslationUnit(context);
    }

private:
    void add_root(const clang::Decl& declaration) {
        has_second_names_ |= declaration.hasAttr<clang::AliasAttr>();
        if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
            pending_.push_back(variable->getInit());
        } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
            if (function->getName() == kernel_name_) reach(function);
        }
    }

    void reach(const clang::Decl* declaration) {
        has_second_names_ |= declaration->hasAttr<clang::AsmLabelAttr>();
        if (reached_.insert(declaration->getCanonicalDecl()).second) {
            pending_.push_back(declaration->getBody());
        }
    }

    void visit(const clang::Stmt* statement) {
        if (statement == nullptr) return;
        for (const clang::Stmt* child : statement->children()) pending_.push_back(child);
        if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
            reach(name->getDecl());
        } else if (const auto* block = llvm::dyn_cast<clang::BlockExpr>(statement)) {
            pending_.push_back(block->getBody());
        } else if (const auto* shared = llvm::dyn_cast<clang::OpaqueValueExpr>(statement)) {
            pending_.push_back(shared->getSourceExpr());
        } else if (const auto* group = llvm::dyn_cast<clang::DeclStmt>(statement)) {
            for (const clang::Decl* variable : group->decls()) {
                if (const auto* cleanup = variable->getAttr<clang::CleanupAttr>()) {
                    reach(cleanup->getFunctionDecl());
                }
            }
        }
    }

    std::string kernel_name_;
    std::vector<clang::Decl*> declarations_;
    llvm::SmallVector<const clang::Stmt*> pending_;
    llvm::DenseSet<const clang::Decl*> reached_;
    bool has_second_names_ = false;  ///< Then a call does not show which function it reaches.
};

class EmitKernelAction : public Parsing<clang::EmitLLVMOnlyAction> {
public:
    EmitKernelAction(llvm::LLVMContext& context, const std::string& kernel_name)
        : Parsing(&context), kernel_name_(kernel_name) {}

private:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                          llvm::StringRef file) override {
        std::vector<std::unique_ptr<clang::ASTConsumer>> generator;
        generator.push_back(Parsing::CreateASTConsumer(clang, file));
        return std::make_unique<KernelFilter>(std::move(generator), kernel_name_);
    }

    const std::string& kernel_name_;
};

class PreprocessAction : public clang::PreprocessorFrontendAction {
public:
    explicit PreprocessAction(const std::function<void(clang::Preprocessor&)>& use) : use_(use) {}

private:
    void ExecuteAction() override { use_(getCompilerInstance().getPreprocessor()); }

    const std::function<void(clang::Preprocessor&)>& use_;
};

std::unique_ptr<llvm::vfs::FileSystem> no_files() {
    return std::make_unique<llvm::vfs::InMemoryFileSystem>();
}

}  // namespace

std::string source_position(const clang::ASTContext& context, clang::SourceLocation location) {
    const clang::SourceManager& sources = context.getSourceManager();
    const clang::PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
    if (place.isInvalid()) return "an unknown line";
    return std::string(place.getFilename()) + ':' + std::to_string(place.getLine()) + ':' +
           std::to_string(place.getColumn());
}

ClangSession::ClangSession(const std::string& source, const BuildOptions& options,
                           const std::vector<std::string>& features)
    : source_(source),
      arguments_{"-triple",
                 "spir64-unknown-unknown",
                 "-x",
                 "cl",
                 language_option(options.language_version),
                 "-fdeclare-opencl-builtins",
                 "-fgnu89-inline",
                 "-fno-builtin",
                 "-nostdsysteminc",
                 "-nobuiltininc",
                 "-include",
                 opencl_header_path,
                 "-ferror-limit",
                 "50",
                 "-fbracket-depth",
                 "1024",
                 "-disable-pragma-debug-crash",
                 "-disable-free"},
      clang_(std::make_unique<clang::CompilerInstance>()) {
    add_feature_arguments(features, arguments_);
    add_warning_arguments(options, arguments_);
    for (const std::string& flag : options.code_flags) {
        if (flag == "-cl-denorms-are-zero") {
            arguments_.emplace_back("-fdenormal-fp-math-f32=preserve-sign");
        } else if (flag != "-cl-opt-disable") {  // It would close every function to LLVM's passes.
            arguments_.push_back(flag);
        }
    }
    for (const std::string& folder : options.include_folders) {
        arguments_.insert(arguments_.end(), {"-I", folder});
    }
    arguments_.emplace_back("-I.");
}

ClangSession::~ClangSession() = default;

void ClangSession::configure(const std::vector<std::string>& extra_arguments,
                             std::unique_ptr<llvm::vfs::FileSystem> files) {
    std::vector<const char*> arguments;
    for (const std::string& argument :
         llvm::concat<const std::string>(arguments_, extra_arguments)) {
        arguments.push_back(argument.c_str());
    }
    clang_->createDiagnostics();
    if (!clang::CompilerInvocation::CreateFromArgs(clang_->getInvocation(), arguments,
                                                   clang_->getDiagnostics())) {
        throw std::logic_error("Clang refused its arguments");
    }
    clang_->getDiagnosticOpts().ShowPresumedLoc = true;
    clang_->createDiagnostics(new clang::TextDiagnosticPrinter(*new llvm::raw_string_ostream(log_),
                                                               &clang_->getDiagnosticOpts(),
                                                               /*OwnsOutputStream=*/true));
    clang_->setVerboseOutputStream(llvm::nulls());
    clang_->createFileManager(files.release());
    clang_->getPreprocessorOpts().addRemappedFile(
        opencl_header_path, llvm::MemoryBuffer::getMemBuffer(opencl_header).release());
    clang_->getFrontendOpts().Inputs = {clang::FrontendInputFile(
        llvm::MemoryBufferRef(source_, "<source>"), clang::InputKind(clang::Language::OpenCL))};
}

void ClangSession::preprocess(std::unique_ptr<llvm::vfs::FileSystem> files,
                              const std::function<void(clang::Preprocessor&)>& use) {
    configure({}, std::move(files));
    PreprocessAction action(use);
    clang_->ExecuteAction(action);
}

void ClangSession::parse(const std::function<void(const ParsedProgram&)>& use) {
    configure({}, no_files());
    ParseAction action(use);
    clang_->ExecuteAction(action);
}

std::unique_ptr<llvm::Module> ClangSession::generate_ir(llvm::LLVMContext& context,
                                                        const std::string& kernel_name,
                                                        SignedOverflow overflow) {
    std::vector<std::string> arguments{"-O2", "-disable-llvm-passes", "-relaxed-aliasing",
                                       "-debug-info-kind=line-tables-only"};
    if (overflow == SignedOverflow::wraps) arguments.emplace_back("-fwrapv");
    configure(arguments, no_files());
    EmitKernelAction action(context, kernel_name);
    return clang_->ExecuteAction(action) ? action.takeModule() : nullptr;
}

bool ClangSession::failed() const {
    return clang_->getDiagnostics().hasErrorOccurred();
}

std::string first_error(const std::string& source, BuildOptions options,
                        const std::vector<std::string>& features) {
    options.hide_warnings = true;
    options.warnings_are_errors = false;
    ClangSession session(source, options, features);
    session.parse([](const ParsedProgram& /*program*/) {});
    return session.failed() ? session.log().substr(0, session.log().find('\n')) : "";
}

}  // namespace yoke::compiler
