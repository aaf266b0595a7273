#include "compiler/frontend/read_outline.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace yoke::compiler {
namespace {

using clang::FunctionDecl;
using clang::QualType;
using clang::SourceLocation;
using llvm::StringRef;

void report_error(const clang::ASTContext& context, SourceLocation location, StringRef message) {
    clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
    diagnostics.Report(location, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
        << message;
}

/// A type as clGetKernelArgInfo names it: no qualifiers, and `uint` for `unsigned int`.
std::string type_name(QualType type, const clang::ASTContext& context) {
    const std::string text = type.getUnqualifiedType().getAsString(context.getPrintingPolicy());
    StringRef name = text;
    if (name.consume_front("unsigned ")) return "u" + name.str();
    for (const char* prefix : {"signed ", "__read_only ", "__write_only ", "__read_write "}) {
        name.consume_front(prefix);
    }
    return name.str();
}

ImageAccess image_access(QualType type) {
    const std::string name = type.getCanonicalType().getUnqualifiedType().getAsString();
    if (name.starts_with("__write_only")) return ImageAccess::write_only;
    return name.starts_with("__read_write") ? ImageAccess::read_write : ImageAccess::read_only;
}

void describe_pointer(QualType type, const clang::ASTContext& context, ArgumentInfo& argument) {
    const QualType pointee = type->getPointeeType();
    switch (pointee.getAddressSpace()) {
        case clang::LangAS::opencl_local: argument.kind = ArgumentKind::local_pointer; break;
        case clang::LangAS::opencl_constant: argument.kind = ArgumentKind::constant_pointer; break;
        default: argument.kind = ArgumentKind::global_pointer;
    }
    argument.type_name = type_name(pointee, context) + '*';
    argument.is_const =
        pointee.isConstQualified() || argument.kind == ArgumentKind::constant_pointer;
    argument.is_volatile = pointee.isVolatileQualified();
    argument.is_restrict = type.isRestrictQualified();
}

ArgumentInfo describe_argument(const clang::ParmVarDecl& parameter) {
    const clang::ASTContext& context = parameter.getASTContext();
    const QualType type = parameter.getType();
    ArgumentInfo argument{parameter.getNameAsString(), type_name(type, context)};
    if (type->isPointerType()) {
        describe_pointer(type, context, argument);
    } else if (type->isImageType()) {
        argument.kind = ArgumentKind::image;
        argument.access = image_access(type);
    } else if (type->isSamplerT()) {
        argument.kind = ArgumentKind::sampler;
    } else if (type->isPipeType() || type->isQueueT()) {
        report_error(context, parameter.getLocation(), "the device has no pipes or device queues");
    } else {
        argument.size_bytes = context.getTypeSizeInChars(type).getQuantity();
    }
    return argument;
}

std::string size_attribute(const auto& attribute) {
    return std::string(attribute.getSpelling()) + '(' + std::to_string(attribute.getXDim()) + ',' +
           std::to_string(attribute.getYDim()) + ',' + std::to_string(attribute.getZDim()) + ')';
}

KernelSignature describe_kernel(const FunctionDecl& definition) {
    KernelSignature kernel{definition.getNameAsString()};
    for (const auto* parameter : definition.parameters()) {
        kernel.arguments.push_back(describe_argument(*parameter));
    }
    std::vector<std::string> attributes;
    for (const clang::Attr* attribute : definition.attrs()) {
        if (const auto* size = llvm::dyn_cast<clang::ReqdWorkGroupSizeAttr>(attribute)) {
            kernel.required_local_size = {size->getXDim(), size->getYDim(), size->getZDim()};
            attributes.push_back(size_attribute(*size));
        } else if (const auto* hint = llvm::dyn_cast<clang::WorkGroupSizeHintAttr>(attribute)) {
            attributes.push_back(size_attribute(*hint));
        } else if (const auto* vector = llvm::dyn_cast<clang::VecTypeHintAttr>(attribute)) {
            attributes.push_back("vec_type_hint(" +
                                 type_name(vector->getTypeHint(), definition.getASTContext()) +
                                 ')');
        }
    }
    kernel.attributes = llvm::join(attributes, " ");
    return kernel;
}

class OutlineReader : public clang::RecursiveASTVisitor<OutlineReader> {
public:
    explicit OutlineReader(const ParsedProgram& program)
        : program_(program), sources_(program.context.getSourceManager()) {}

    Outline read() {
        for (clang::Decl* declaration : program_.context.getTranslationUnitDecl()->decls()) {
            const auto* function = llvm::dyn_cast<FunctionDecl>(declaration);
            const bool has_body = function != nullptr && function->doesThisDeclarationHaveABody();
            body_ = has_body ? function : nullptr;
            if (is_in_source(declaration->getLocation())) TraverseDecl(declaration);
        }
        return std::move(outline_);
    }

    bool VisitFunctionDecl(FunctionDecl* declaration) {
        const std::optional<FunctionId> id = find(*declaration);
        if (!id) return true;
        Function& function = outline_.functions[*id];
        function.declarations.push_back(describe_head(*declaration));
        if (declaration->hasAttr<clang::AliasAttr>()) {
            function.hidden_behaviour = "'" + function.name + "' is an alias";
        }
        outline_.has_hidden_calls |=
            declaration->hasAttr<clang::AliasAttr>() || declaration->hasAttr<clang::AsmLabelAttr>();
        if (declaration == body_) {
            function.body = span(body_->getBody()->getBeginLoc());
            const TokenSpan last = span(body_->getBody()->getEndLoc());
            function.body->length = last.offset + last.length - function.body->offset;
        }
        if (declaration == body_ && declaration->hasAttr<clang::OpenCLKernelAttr>()) {
            function.kernel = describe_kernel(*declaration);
            for (const clang::ParmVarDecl* parameter : declaration->parameters()) {
                function.parameter_names.push_back(span(parameter->getLocation()));
            }
            outline_.kernels.push_back(*id);
        }
        return true;
    }

    /// Comes before the visit to the callee's name.
    bool VisitCallExpr(clang::CallExpr* call) {
        const clang::Expr* callee = call->getCallee()->IgnoreParenImpCasts();
        const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(callee);
        if (name == nullptr || !llvm::isa<FunctionDecl>(name->getDecl())) {
            return note_hidden(call->getBeginLoc(), "a call to a block");
        }
        if (name->getDecl()->hasAttr<clang::AsmLabelAttr>()) {
            note_hidden(call->getBeginLoc(), "a call by an assembler name");
        }
        calls_[name] = call;
        return true;
    }

    bool VisitExpr(clang::Expr* expression) {
        const QualType type = expression->getType();
        if (!type.isNull() && type.isVolatileQualified() && current() != nullptr) {
            current()->has_volatile_access = true;
        }
        return true;
    }

    bool VisitDeclRefExpr(clang::DeclRefExpr* name) {
        if (llvm::isa<clang::VarDecl>(name->getDecl()) && current() != nullptr &&
            name->getType().getAddressSpace() == clang::LangAS::opencl_global) {
            current()->uses_global_variable = true;
        }
        if (is_undefined(*name->getDecl()) && name->isNonOdrUse() == clang::NOUR_None) {
            note(&Function::undefined_use, position(name->getLocation()) + ": error: '" +
                                               name->getDecl()->getNameAsString() +
                                               "' is used but never defined\n");
        }
        const auto* target = llvm::dyn_cast<FunctionDecl>(name->getDecl());
        if (target == nullptr || !is_in_source(name->getLocation())) return true;
        if (const clang::CallExpr* call = calls_.lookup(name)) {
            outline_.calls.push_back({enclosing(name->getLocation()), find(*target),
                                      target->getNameAsString(), span(name->getLocation()),
                                      span(call->getRParenLoc()), callee_parentheses(*call)});
        } else {
            report_error(program_.context, name->getLocation(),
                         "OpenCL C has no function pointers");
        }
        return true;
    }

    bool VisitAsmStmt(clang::AsmStmt* statement) {
        return note_hidden(statement->getAsmLoc(), "inline assembly");
    }

    bool VisitBlockExpr(clang::BlockExpr* block) {
        return note_hidden(block->getBeginLoc(), "a block");
    }

    bool VisitVarDecl(clang::VarDecl* variable) {
        const QualType type = variable->getType();
        if (type.getAddressSpace() == clang::LangAS::opencl_local && current() != nullptr &&
            !variable->isInvalidDecl() && !type->isIncompleteType()) {
            current()->local_memory_bytes +=
                program_.context.getTypeSizeInChars(type).getQuantity();
        }
        const auto* attribute = variable->getAttr<clang::CleanupAttr>();
        if (attribute == nullptr) return true;
        outline_.has_hidden_calls = true;
        if (const auto id = find(*attribute->getFunctionDecl())) {
            // The attribute calls it by its name and with one argument.
            outline_.functions[*id].hidden_behaviour =
                "a cleanup function at " + position(attribute->getLocation());
        }
        return note_hidden(attribute->getLocation(), "a cleanup function");
    }

private:
    bool is_in_source(SourceLocation location) const {
        return location.isValid() &&
               sources_.isWrittenInMainFile(sources_.getSpellingLoc(location));
    }

    /// False for built-ins, including those for which the program repeats the prototype.
    bool is_own(const FunctionDecl& function) const {
        const FunctionDecl& first = *function.getFirstDecl();
        return function.isDefined() || (!first.isImplicit() && is_in_source(first.getLocation()) &&
                                        !(first.hasAttr<clang::OverloadableAttr>() &&
                                          program_.is_builtin_name(first.getNameAsString())));
    }

    bool is_undefined(const clang::ValueDecl& declaration) const {
        if (const auto* function = llvm::dyn_cast<FunctionDecl>(&declaration)) {
            return !function->isDefined() && is_own(*function) &&
                   !function->hasAttr<clang::AsmLabelAttr>();
        }
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
        return variable != nullptr && variable->hasDefinition() == clang::VarDecl::DeclarationOnly;
    }

    /// Adds the function to the outline when it is first met. Nothing for a built-in.
    std::optional<FunctionId> find(const FunctionDecl& function) {
        if (!is_own(function)) return std::nullopt;
        const auto [entry, is_new] =
            ids_.try_emplace(function.getCanonicalDecl(), outline_.functions.size());
        if (is_new) {
            const std::string name = function.getNameAsString();
            outline_.functions.push_back({.name = name,
                                          .has_parameters = !function.param_empty(),
                                          .is_static = !function.isExternallyVisible(),
                                          .has_builtin_name = program_.is_builtin_name(name)});
        }
        return entry->second;
    }

    /// The function in whose body `location` lies. Its parameter list does not count.
    std::optional<FunctionId> enclosing(SourceLocation location) {
        if (body_ == nullptr || sources_.getFileLoc(location) < body_->getBody()->getBeginLoc()) {
            return std::nullopt;
        }
        return find(*body_);
    }

    /// The function whose definition is being read, if any.
    Function* current() {
        const std::optional<FunctionId> id = body_ ? find(*body_) : std::nullopt;
        return id ? &outline_.functions[*id] : nullptr;
    }

    void note(std::string Function::*field, const std::string& text) {
        Function* function = current();
        if (function != nullptr && (function->*field).empty()) function->*field = text;
    }

    bool note_hidden(SourceLocation location, const std::string& what) {
        note(&Function::hidden_behaviour, what + " at " + position(location));
        return true;
    }

    std::string position(SourceLocation location) const {
        return source_position(program_.context, location);
    }

    /// The only macros left are OpenCL's, whose arguments are written in the source.
    TokenSpan span(SourceLocation location) const {
        const SourceLocation written = sources_.getFileLoc(location);
        return {sources_.getFileOffset(written),
                clang::Lexer::MeasureTokenLength(written, sources_, program_.context.getLangOpts()),
                sources_.getPresumedLineNumber(written)};
    }

    /// The first word from `begin` up to `end` that `matches`, leaving out directives.
    std::optional<TokenSpan> find_word(SourceLocation begin, SourceLocation end,
                                       llvm::function_ref<bool(StringRef)> matches) const {
        const StringRef text = sources_.getBufferData(sources_.getMainFileID());
        clang::Lexer lexer(sources_.getLocForStartOfFile(sources_.getMainFileID()),
                           program_.context.getLangOpts(), text.begin(),
                           text.begin() + span(begin).offset, text.end());
        bool in_directive = false;
        for (clang::Token token; !lexer.LexFromRawLexer(token) && token.getLocation() < end;) {
            if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
            if (!in_directive && token.is(clang::tok::raw_identifier) &&
                matches(token.getRawIdentifier())) {
                return span(token.getLocation());
            }
        }
        return std::nullopt;
    }

    std::vector<TokenSpan> callee_parentheses(const clang::CallExpr& call) const {
        std::vector<TokenSpan> tokens;
        const clang::Expr* callee = call.getCallee();
        while (const auto* group = llvm::dyn_cast<clang::ParenExpr>(callee->IgnoreImpCasts())) {
            tokens.insert(tokens.end(), {span(group->getLParen()), span(group->getRParen())});
            callee = group->getSubExpr();
        }
        return tokens;
    }

    Declaration describe_head(const FunctionDecl& declaration) const {
        Declaration head{.name = span(declaration.getLocation())};
        const auto is_local_pointer = [](const clang::ParmVarDecl* parameter) {
            const QualType target = parameter->getType()->getPointeeType();
            return !target.isNull() && target.getAddressSpace() == clang::LangAS::opencl_local;
        };
        if (llvm::any_of(declaration.parameters(), is_local_pointer)) {
            head.static_keyword = find_word(declaration.getBeginLoc(), declaration.getLocation(),
                                            [](StringRef word) { return word == "static"; });
        }
        if (declaration.isInlineSpecified()) {
            head.inline_keyword =
                find_word(declaration.getBeginLoc(), declaration.getLocation(),
                          [](StringRef word) { return word.trim('_') == "inline"; });
        }
        if (const clang::FunctionTypeLoc type = declaration.getFunctionTypeLoc()) {
            head.closing_parenthesis = span(type.getRParenLoc());
            if (declaration.param_empty()) {
                head.void_parameter = find_word(type.getLParenLoc(), type.getRParenLoc(),
                                                [](StringRef /*word*/) { return true; });
            }
        }
        return head;
    }

    const ParsedProgram& program_;
    const clang::SourceManager& sources_;
    Outline outline_;
    const FunctionDecl* body_ = nullptr;
    llvm::DenseMap<const FunctionDecl*, FunctionId> ids_;
    llvm::DenseMap<const clang::DeclRefExpr*, const clang::CallExpr*> calls_;
};

}  // namespace

Outline read_outline(const ParsedProgram& program) {
    return OutlineReader(program).read();
}

}  // namespace yoke::compiler
