#include "compiler/frontend/read_symbols.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <map>

namespace yoke::compiler {
namespace {

using clang::NamedDecl;
using clang::QualType;
using clang::SourceLocation;
using llvm::dyn_cast;
using llvm::StringRef;

/// A token as it is written, before any macro is expanded.
struct Word {
    StringRef text;
    std::size_t offset = 0;
    bool is_identifier = false;
    bool is_in_directive = false;
    /// False where no symbol can stand: a member, an attribute's name, most of a directive.
    bool may_name_symbol = false;

    TokenSpan span() const { return {offset, text.size()}; }
    std::size_t end() const { return offset + text.size(); }
};

bool starts_attributes(const Word& word) {
    return word.text.trim('_') == "attribute" && word.text.startswith("__");
}

/// The index after the group in parentheses that opens at `index`.
std::size_t skip_group(const std::vector<Word>& words, std::size_t index) {
    for (int depth = 0; index < words.size();) {
        const StringRef text = words[index++].text;
        depth += int{text == "("} - int{text == ")"};
        if (depth <= 0) break;
    }
    return index;
}

void exclude_attribute_names(std::vector<Word>& words) {
    for (std::size_t start = 0; start < words.size(); ++start) {
        if (!starts_attributes(words[start])) continue;
        const std::size_t end = skip_group(words, start + 1);
        for (std::size_t index = start + 3; index < end;) {
            words[index].may_name_symbol = false;
            index = words[index].text == "(" ? skip_group(words, index) : index + 1;
        }
    }
}

std::vector<Word> read_words(const clang::ASTContext& context) {
    const clang::SourceManager& sources = context.getSourceManager();
    const llvm::MemoryBufferRef buffer = sources.getBufferOrFake(sources.getMainFileID());
    clang::Lexer lexer(sources.getMainFileID(), buffer, sources, context.getLangOpts());
    std::vector<Word> words;
    bool in_directive = false;
    bool in_loop_count = false;
    clang::Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
        const StringRef last = words.empty() ? "" : words.back().text;
        in_loop_count |= last == "unroll" || last.endswith("_count") || last.endswith("_width");
        if (token.isAtStartOfLine()) {
            in_directive = token.is(clang::tok::hash);
            in_loop_count = false;
        }
        const std::size_t offset = sources.getFileOffset(token.getLocation());
        words.push_back({buffer.getBuffer().substr(offset, token.getLength()), offset,
                         token.is(clang::tok::raw_identifier), in_directive,
                         (!in_directive || in_loop_count) && last != "." && last != "->"});
    }
    exclude_attribute_names(words);
    return words;
}

std::vector<ReclaimedName> find_reclaimed_names(const std::vector<Word>& words) {
    std::vector<ReclaimedName> names;
    for (std::size_t index = 2; index < words.size(); ++index) {
        const Word& word = words[index];
        const Word& hash = words[index - 2];
        if (hash.text == "#" && words[index - 1].text == "undef") {
            names.push_back({word.text.str(), {hash.offset, word.end() - hash.offset}});
            continue;
        }
        for (ReclaimedName& name : names) {
            if (word.text == name.name) name.tokens.push_back(word.span());
        }
    }
    return names;
}

class SymbolReader : public clang::RecursiveASTVisitor<SymbolReader> {
public:
    explicit SymbolReader(const ParsedProgram& program)
        : program_(program),
          context_(program.context),
          sources_(context_.getSourceManager()),
          words_(read_words(context_)) {}

    UnitSymbols read() {
        for (clang::Decl* declaration : context_.getTranslationUnitDecl()->decls()) {
            if (is_in_source(declaration->getLocation())) TraverseDecl(declaration);
        }
        // Describing a symbol can add the tags that it mentions.
        for (SymbolId id = 0; id < declarations_.size(); ++id) {
            Symbol symbol = describe(*declarations_[id]);
            symbol.is_used = used_.contains(id);
            unit_.symbols.push_back(std::move(symbol));
        }
        assign_words();
        unit_.reclaimed_names = find_reclaimed_names(words_);
        return std::move(unit_);
    }

    bool VisitNamedDecl(NamedDecl* declaration) {
        return note(declaration->getLocation(), declaration);
    }
    bool VisitTypedefTypeLoc(clang::TypedefTypeLoc type) {
        return note(type.getNameLoc(), type.getTypedefNameDecl());
    }
    bool VisitTagTypeLoc(clang::TagTypeLoc type) { return note(type.getNameLoc(), type.getDecl()); }
    bool VisitLabelStmt(clang::LabelStmt* label) { return note(label->getIdentLoc(), nullptr); }
    bool VisitGotoStmt(clang::GotoStmt* jump) { return note(jump->getLabelLoc(), nullptr); }

    bool VisitDeclRefExpr(clang::DeclRefExpr* name) {
        if (const auto id = find(name->getDecl())) used_.insert(*id);
        return note(name->getLocation(), name->getDecl());
    }

    bool VisitOffsetOfExpr(clang::OffsetOfExpr* offset) {
        return note(offset->getComponent(0).getEndLoc(), nullptr);
    }

    bool VisitDesignatedInitExpr(clang::DesignatedInitExpr* initialiser) {
        for (const auto& designator : initialiser->designators()) {
            if (designator.isFieldDesignator()) note(designator.getFieldLoc(), nullptr);
        }
        return true;
    }

    bool VisitFloatingLiteral(clang::FloatingLiteral* literal) {
        if (literal->getType()->isSpecificBuiltinType(clang::BuiltinType::Double)) {
            unit_.double_constants.push_back(words_[word_at(literal->getLocation())].span());
        }
        return true;
    }

private:
    bool is_in_source(SourceLocation location) const {
        return location.isValid() && sources_.isWrittenInMainFile(sources_.getFileLoc(location));
    }

    std::size_t word_at(SourceLocation location) const {
        const std::size_t offset = sources_.getFileOffset(sources_.getFileLoc(location));
        return std::ranges::lower_bound(words_, offset, {}, &Word::offset) - words_.begin();
    }

    bool is_symbol(const NamedDecl& declaration) const {
        if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
            const clang::FunctionDecl& first = *function->getFirstDecl();
            return function->isDefined() ||
                   (!first.isImplicit() && is_in_source(first.getLocation()));
        }
        if (!is_in_source(declaration.getCanonicalDecl()->getLocation())) return false;
        if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
            return variable->isFileVarDecl() || variable->hasExternalStorage();
        }
        return llvm::isa<clang::TagDecl>(declaration) ||
               (llvm::isa<clang::TypedefNameDecl, clang::EnumConstantDecl>(declaration) &&
                declaration.getParentFunctionOrMethod() == nullptr);
    }

    /// Numbers a symbol when it is first met.
    std::optional<SymbolId> find(const NamedDecl* declaration) {
        if (declaration == nullptr || !is_symbol(*declaration)) return std::nullopt;
        const auto [entry, is_new] =
            ids_.try_emplace(declaration->getCanonicalDecl(), declarations_.size());
        if (is_new) declarations_.push_back(declaration);
        return entry->second;
    }

    /// Records what the word at `location` stands for, which need not be a symbol.
    bool note(SourceLocation location, const NamedDecl* declaration) {
        if (!is_in_source(location)) return true;
        const std::optional<SymbolId> id = find(declaration);
        // A declaration with no name has the location of some other word.
        if (declaration == nullptr || declaration->getIdentifier() != nullptr) {
            meanings_[word_at(location)] = id;
        }
        return true;
    }

    /// The tree keeps only the values of some attributes' arguments, and of loop counts. A word
    /// that it does not explain is looked up at file scope.
    void assign_words() {
        std::map<std::pair<bool, StringRef>, SymbolId> by_name;
        for (SymbolId id = 0; id < unit_.symbols.size(); ++id) {
            by_name.try_emplace({unit_.symbols[id].is_tag, unit_.symbols[id].name}, id);
        }
        StringRef last;
        for (std::size_t index = 0; index < words_.size(); last = words_[index++].text) {
            const Word& word = words_[index];
            std::optional<SymbolId> id;
            if (const auto known = meanings_.find(index); known != meanings_.end()) {
                id = known->second;
            } else if (word.is_identifier && word.may_name_symbol) {
                const bool is_tag = last == "struct" || last == "union" || last == "enum";
                const auto found = by_name.find({is_tag, word.text});
                if (found != by_name.end()) id = found->second;
            }
            if (id && unit_.symbols[*id].name == word.text) {
                unit_.symbols[*id].tokens.push_back(word.span());
            }
        }
    }

    Symbol describe(const NamedDecl& declaration) {
        Symbol symbol{declaration.getNameAsString()};
        const NamedDecl* definition = &declaration;
        if (const auto* tag = dyn_cast<clang::TagDecl>(&declaration)) {
            symbol.is_tag = true;
            definition = tag->getDefinition();
            if (definition != nullptr) describe_tag(*tag->getDefinition(), symbol);
        } else if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
            definition = function->getDefinition();
            describe_function(*function->getMostRecentDecl(), symbol);
        } else if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
            definition = variable->getDefinition();
            spell(variable->getType(), symbol.parts);
            // Compilers emit nothing for a sampler, so headers define them without `static`.
            if (variable->isExternallyVisible() && !variable->getType()->isSamplerT()) {
                symbol.linkage = Linkage::external;
            }
        }
        symbol.is_defined = definition != nullptr;
        symbol.has_builtin_name = !symbol.is_tag && program_.is_builtin_name(symbol.name);
        symbol.position =
            source_position(context_, (definition ? *definition : declaration).getLocation());
        return symbol;
    }

    void describe_function(const clang::FunctionDecl& function, Symbol& symbol) {
        spell(function.getReturnType(), symbol.parts);
        std::string parameters = "(";
        for (const clang::ParmVarDecl* parameter : function.parameters()) {
            parameters += spell(parameter->getType(), symbol.parts) + ',';
        }
        if (function.hasAttr<clang::OverloadableAttr>()) symbol.shape = parameters;
        const clang::FunctionDecl* definition = function.getDefinition();
        symbol.is_kernel = definition != nullptr && definition->hasAttr<clang::OpenCLKernelAttr>();
        const bool is_inline = definition != nullptr && definition->isInlined();
        if (function.isExternallyVisible()) {
            symbol.linkage = is_inline && !symbol.is_kernel ? Linkage::fallback : Linkage::external;
        }
    }

    void describe_tag(const clang::TagDecl& tag, Symbol& symbol) {
        const clang::TypeInfo layout = context_.getTypeInfo(tag.getTypeForDecl());
        llvm::raw_string_ostream shape(symbol.shape);
        shape << tag.getKindName() << ' ' << layout.Width << ' ' << layout.Align;
        for (const clang::Decl* member : tag.decls()) {
            if (const auto* field = dyn_cast<clang::FieldDecl>(member)) {
                shape << ';' << spell(field->getType(), symbol.parts) << ' ' << field->getName()
                      << '@' << context_.getFieldOffset(field);
            } else if (const auto* constant = dyn_cast<clang::EnumConstantDecl>(member)) {
                shape << ';' << constant->getName() << '=' << constant->getInitVal();
                if (const auto id = find(constant)) symbol.parts.push_back(*id);
            }
        }
        // An anonymous member would stop being one if it had a name.
        const auto* record = dyn_cast<clang::RecordDecl>(&tag);
        if (record != nullptr && record->isAnonymousStructOrUnion()) return;
        if (symbol.name.empty()) {
            symbol.tokens.push_back({words_[word_at(tag.getBraceRange().getBegin())].offset});
        }
        std::size_t after = word_at(tag.getBraceRange().getEnd()) + 1;
        for (std::size_t next = after; next < words_.size();) {
            if (starts_attributes(words_[next])) {
                after = next = skip_group(words_, next + 1);
            } else if (!words_[next++].is_in_directive) {
                break;
            }
        }
        const std::size_t begin = words_[word_at(tag.getBeginLoc())].end();
        symbol.definition = TokenSpan{begin, words_[after - 1].end() - begin};
    }

    /// A type with no typedefs or outer qualifiers. Adds the tags in it to `tags`.
    std::string spell(QualType written, std::vector<SymbolId>& tags) {
        const QualType type = written.getCanonicalType();
        if (type->isPointerType()) {
            const QualType pointee = type->getPointeeType();
            return pointee.getQualifiers().getAsString() + ' ' + spell(pointee, tags) + '*';
        }
        if (const clang::ArrayType* array = context_.getAsArrayType(type)) {
            const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
            return spell(array->getElementType(), tags) + '[' +
                   std::to_string(sized ? sized->getSize().getZExtValue() : 0);
        }
        const clang::TagDecl* tag = type->getAsTagDecl();
        if (tag == nullptr) return type.getUnqualifiedType().getAsString();
        if (const auto id = find(tag)) tags.push_back(*id);
        const NamedDecl* alias = tag->getTypedefNameForAnonDecl();
        return "tag " + (alias ? alias : tag)->getNameAsString();
    }

    const ParsedProgram& program_;
    const clang::ASTContext& context_;
    const clang::SourceManager& sources_;
    std::vector<Word> words_;
    UnitSymbols unit_;
    std::vector<const NamedDecl*> declarations_;  ///< By symbol.
    llvm::DenseMap<const clang::Decl*, SymbolId> ids_;
    llvm::DenseSet<SymbolId> used_;
    llvm::DenseMap<std::size_t, std::optional<SymbolId>> meanings_;  ///< By word.
};

}  // namespace

UnitSymbols read_symbols(const ParsedProgram& program) {
    return SymbolReader(program).read();
}

}  // namespace yoke::compiler
