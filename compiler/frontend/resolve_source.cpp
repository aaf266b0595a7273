#include "compiler/frontend/resolve_source.hpp"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/frontend/clang_session.hpp"
#include "compiler/frontend/recording_files.hpp"
#include "compiler/frontend/source_writer.hpp"

namespace yoke::compiler {
namespace {

using clang::SourceLocation;
using clang::Token;
using llvm::StringRef;

constexpr std::size_t max_macro_expansions = 10'000'000;

/// Macros that describe Clang or its target, and would steer a program away from the members.
constexpr const char* foreign_macro_prefixes[] = {
    "cl_",     "cles_",  "__cl_",  "__opencl_",         "__undef_",
    "__clang", "__llvm", "__SPIR", "__IMAGE_SUPPORT__", "__VERSION__",
    "__half",
};

std::string device_macros(const std::vector<std::string>& features, int language_version) {
    std::string text = "#define __OPENCL_VERSION__ 300\n";
    for (const std::string& name : features) {
        if (name == "__opencl_c_images") text += "#define __IMAGE_SUPPORT__ 1\n";
        if (language_version >= 200 || !name.starts_with("__opencl_c_")) {
            text += "#define " + name + " 1\n";
        }
    }
    return text;
}

/// Whether a macro is of no use to `#if` or `##`, as `as_float`, `NAN` and `NULL` are.
bool is_opaque(const clang::MacroInfo& macro) {
    const auto is_word = [](const Token& token) { return token.getIdentifierInfo() != nullptr; };
    return macro.isFunctionLike() ||
           (macro.getNumTokens() > 1 && llvm::any_of(macro.tokens(), is_word));
}

/// Writes out the preprocessor's tokens. OpenCL's macros are expanded like any others, so that
/// `#if`, `#` and `##` see their values, and what is left of them is folded back into their names.
class Resolver : public clang::PPCallbacks {
public:
    Resolver(clang::Preprocessor& preprocessor, bool offers_half, ResolvedSource& result)
        : preprocessor_(preprocessor),
          sources_(preprocessor.getSourceManager()),
          offers_half_(offers_half),
          result_(result) {}

    void run() {
        preprocessor_.EnterMainSourceFile();
        for (Token token = next(true); token.isNot(clang::tok::eof); token = next(true)) {
            if (past_header_) write(token);
            if (writer_.size_bytes() > max_source_bytes) {
                fail(token, "the resolved source is larger than the limit of " +
                                std::to_string(max_source_bytes >> 20) + " MiB");
            }
            if (preprocessor_.getDiagnostics().hasFatalErrorOccurred()) return;
        }
        result_.text = writer_.finish();
    }

    /// Copies the rest of a pragma that the preprocessor does not act on itself.
    void copy_pragma(SourceLocation start, std::string text, Token token) {
        const clang::IdentifierInfo* first = token.getIdentifierInfo();
        if (text.empty() && first != nullptr && first->isStr("yoke")) return copy_directive(start);
        // The standards exempt their pragmas from expansion, and extensions' names are macros.
        const bool expand = first == nullptr || !(first->isStr("OPENCL") || first->isStr("STDC"));
        for (; !token.isOneOf(clang::tok::eod, clang::tok::eof); token = next(expand)) {
            if (text == " OPENCL EXTENSION") check_extension_name(token);
            text += ' ' + spelling(token);
        }
        write_pragma(start, text);
    }

private:
    /// Other platforms skip `#pragma yoke`, so nothing in it may fail the build or change the rest.
    /// What a macro leaves after an error is refused later, with a warning.
    void copy_directive(SourceLocation start) {
        const unsigned counter = preprocessor_.getCounterValue();
        preprocessor_.getDiagnostics().setSuppressAllDiagnostics(true);
        std::string text = " yoke";
        Token token = next(false);
        for (; !token.isOneOf(clang::tok::eod, clang::tok::eof); token = next(true)) {
            const std::string word = spelling(token);
            // A quote that is never closed would be diagnosed when the line is next read.
            const bool is_open =
                token.is(clang::tok::unknown) && word.find_first_of("'\"") != word.npos;
            text += is_open ? " \"\"" : ' ' + word;
        }
        preprocessor_.getDiagnostics().setSuppressAllDiagnostics(false);
        preprocessor_.setCounterValue(counter);
        if (expansions_ >= max_macro_expansions) fail_for_expansions(token);
        write_pragma(start, text);
    }

    void FileChanged(SourceLocation location, FileChangeReason reason,
                     clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID left) override {
        if (past_header_) return;
        if (reason == EnterFile && sources_.getFilename(location) == opencl_header_path) {
            header_ = sources_.getFileID(location);
        } else if (reason == ExitFile && header_.isValid() && left == header_) {
            past_header_ = true;
            adjust_macros();
        }
    }

    void MacroExpands(const Token& name, const clang::MacroDefinition& macro,
                      clang::SourceRange /*range*/, const clang::MacroArgs* /*args*/) override {
        if (macro.getMacroInfo()->isBuiltinMacro()) {
            const StringRef text = name.getIdentifierInfo()->getName();
            result_.reads_clock |= text == "__DATE__" || text.startswith("__TIME");
        }
        if (++expansions_ == max_macro_expansions) fail_for_expansions(name);
        if (expansions_ >= max_macro_expansions) {
            // Expansion cannot be interrupted, but it ends soon once no macro is left.
            preprocessor_.appendMacroDirective(name.getIdentifierInfo(),
                                               undefinition(name.getLocation()));
        }
    }

    void PragmaDiagnosticPush(SourceLocation start, StringRef /*vendor*/) override {
        write_pragma(start, " clang diagnostic push");
    }

    void PragmaDiagnosticPop(SourceLocation start, StringRef /*vendor*/) override {
        write_pragma(start, " clang diagnostic pop");
    }

    void PragmaDiagnostic(SourceLocation start, StringRef /*vendor*/,
                          clang::diag::Severity severity, StringRef warning) override {
        if (severity != clang::diag::Severity::Ignored) return;
        write_pragma(start, " clang diagnostic ignored \"" + warning.str() + '"');
    }

    /// Clang's own warning is off, because it also objects to every other vendor's extensions.
    void check_extension_name(const Token& token) {
        const std::string name = spelling(token);
        if (name == "all" || name.starts_with("cl") || name.starts_with("__")) return;
        preprocessor_.Diag(token, clang::diag::pp_hash_warning)
            << "unknown OpenCL extension '" + name + "'";
    }

    clang::MacroDirective* undefinition(SourceLocation location) {
        return new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(location);
    }

    bool is_foreign(StringRef name) const {
        const bool is_half =
            name.startswith("HALF_") || (name.startswith("M_") && name.endswith("_H"));
        return (is_half && !offers_half_) ||
               llvm::any_of(foreign_macro_prefixes,
                            [&](const char* prefix) { return name.startswith(prefix); });
    }

    /// Turns Clang's macros into the virtual device's.
    void adjust_macros() {
        for (const auto& entry : preprocessor_.macros()) members_macros_.insert(entry.first);
        for (const clang::IdentifierInfo* defined : members_macros_) {
            clang::IdentifierInfo* name = preprocessor_.getIdentifierInfo(defined->getName());
            const clang::MacroInfo* macro = preprocessor_.getMacroInfo(name);
            if (macro == nullptr || macro->isBuiltinMacro()) continue;
            const SourceLocation location = macro->getDefinitionLoc();
            if (is_foreign(name->getName())) {
                preprocessor_.appendMacroDirective(name, undefinition(location));
            } else if (is_in_header(location) && is_opaque(*macro)) {
                define_as_itself(*name, location);
            }
        }
    }

    void define_as_itself(clang::IdentifierInfo& name, SourceLocation location) {
        Token token;
        token.startToken();
        token.setKind(clang::tok::identifier);
        token.setIdentifierInfo(&name);
        token.setLocation(location);
        token.setLength(name.getLength());
        clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(location);
        macro->setTokens(token, preprocessor_.getPreprocessorAllocator());
        macro->setDefinitionEndLoc(location);
        preprocessor_.appendDefMacroDirective(&name, macro);
    }

    Token next(bool expand) {
        Token token;
        if (expand) {
            preprocessor_.Lex(token);
        } else {
            preprocessor_.LexUnexpandedToken(token);
        }
        return token;
    }

    bool is_in_header(SourceLocation location) const {
        return sources_.isInFileID(sources_.getSpellingLoc(location), header_);
    }

    /// A token's text. The first token of one of OpenCL's macros gives that macro's name, and its
    /// other tokens give nothing.
    std::string spelling(const Token& token) const {
        SourceLocation location = token.getLocation();
        if (!is_in_header(location)) return preprocessor_.getSpelling(token);
        while (location.isMacroID() && is_in_header(location)) {
            if (sources_.isMacroArgExpansion(location)) {
                location = sources_.getImmediateSpellingLoc(location);
            } else if (sources_.getDecomposedLoc(location).second == 0) {
                location = sources_.getImmediateExpansionRange(location).getBegin();
            } else {
                return {};
            }
        }
        llvm::SmallString<32> buffer;
        return preprocessor_.getSpelling(sources_.getSpellingLoc(location), buffer).str();
    }

    void move_to(SourceLocation location) {
        const clang::PresumedLoc place = sources_.getPresumedLoc(sources_.getFileLoc(location));
        if (place.isInvalid()) return;
        // A macro's tokens alternate between its name's line and its arguments' lines.
        const SourceLocation expansion = sources_.getExpansionLoc(location);
        const bool continues = expansion == last_expansion_;
        line_ = continues ? std::max(line_, place.getLine()) : place.getLine();
        last_expansion_ = expansion;
        writer_.move_to({place.getFilename(), line_, continues ? 1 : place.getColumn()});
    }

    void write(const Token& token) {
        const SourceLocation location = token.getLocation();
        if (token.isOneOf(clang::tok::hash, clang::tok::hashhash)) {
            fail(token, "stray '#' outside a directive");
        }
        const std::string text = token.isAnnotation() ? "" : spelling(token);
        if (text.empty()) return;
        move_to(location);
        // The program has undefined one of OpenCL's macros and uses the name for something else.
        if (!is_in_header(location) && members_macros_.erase(token.getIdentifierInfo())) {
            writer_.write_directive("undef " + text);
        }
        writer_.write_token(text, location.isFileID() && location == last_end_);
        last_end_ = token.getEndLoc();
    }

    void write_pragma(SourceLocation start, const std::string& text) {
        if (!past_header_) return;
        move_to(start);
        writer_.write_directive("pragma" + text);
    }

    void fail_for_expansions(const Token& token) {
        fail(token, "macros expand more than the limit of " + std::to_string(max_macro_expansions) +
                        " times");
    }

    void fail(const Token& token, const std::string& message) {
        clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
        diagnostics.Report(sources_.getExpansionLoc(token.getLocation()),
                           diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
            << message;
    }

    clang::Preprocessor& preprocessor_;
    const clang::SourceManager& sources_;
    bool offers_half_;
    ResolvedSource& result_;
    SourceWriter writer_;
    clang::FileID header_;
    bool past_header_ = false;
    llvm::DenseSet<const clang::IdentifierInfo*> members_macros_;
    std::size_t expansions_ = 0;
    SourceLocation last_expansion_;
    SourceLocation last_end_;
    unsigned line_ = 1;
};

/// With no name, it receives every pragma of its namespace that has no other handler.
class PragmaCopier : public clang::PragmaHandler {
public:
    PragmaCopier(Resolver& resolver, const std::string& space)
        : resolver_(resolver), prefix_(space.empty() ? space : ' ' + space) {}

    void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer introducer,
                      Token& first) override {
        resolver_.copy_pragma(introducer.Loc, prefix_, first);
    }

private:
    Resolver& resolver_;
    std::string prefix_;
};

}  // namespace

ResolvedSource resolve_source(const Request& request, BuildOptions options) {
    const std::vector<std::string>& features = request.features;
    if (!request.headers.empty()) {
        options.include_folders.emplace(options.include_folders.begin(), embedded_header_folder);
    }
    ResolvedSource result;
    SnapshotsByPath seen;
    // On a last line with no end, Clang finds each token's column by walking back to the line's
    // start.
    const std::string ended = request.source + '\n';
    ClangSession session(ended, options, features);
    session.preprocess(
        recording_files(seen, request.headers), [&](clang::Preprocessor& preprocessor) {
            preprocessor.setPredefines(preprocessor.getPredefines() +
                                       device_macros(features, options.language_version) +
                                       "# 1 \"<options>\"\n" + options.macro_directives);
            // The preprocessor owns its callbacks and handlers.
            auto owned = std::make_unique<Resolver>(
                preprocessor, llvm::is_contained(features, "cl_khr_fp16"), result);
            Resolver& resolver = *owned;
            preprocessor.addPPCallbacks(std::move(owned));
            for (const char* space : {"", "clang", "GCC"}) {
                preprocessor.AddPragmaHandler(space, new PragmaCopier(resolver, space));
            }
            resolver.run();
        });
    result.failed = session.failed();
    result.log = session.log();
    for (const auto& [path, snapshot] : seen) {
        result.dependencies.push_back({path, snapshot.fingerprint()});
    }
    return result;
}

}  // namespace yoke::compiler
