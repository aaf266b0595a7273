#include "compiler/frontend/read_accesses.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <map>

#include "compiler/rewrite/unreached.hpp"

namespace yoke::compiler {
namespace {

using namespace clang;

/// The text of an access doubles in its macro, and so does that of each access around it.
constexpr unsigned max_nested_accesses = 10;

/// Besides the atomics, the built-ins that touch one run of bytes, starting at their pointer.
constexpr llvm::StringLiteral plain_pointer_builtins[] = {
    "async_work_group_copy", "fract", "frexp", "lgamma_r", "modf", "prefetch", "remquo", "sincos",
};

bool may_be_global(QualType type) {
    return type.getAddressSpace() == LangAS::opencl_global ||
           type.getAddressSpace() == LangAS::opencl_generic;
}

/// Calls `use` on each statement and expression, outer ones first.
void walk(const Stmt* statement, llvm::function_ref<void(const Stmt&)> use) {
    if (statement == nullptr) return;
    use(*statement);
    for (const Stmt* child : statement->children()) walk(child, use);
}

const VarDecl* named_variable(const Expr& lvalue) {
    const auto* name = dyn_cast<DeclRefExpr>(lvalue.IgnoreParens());
    return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const FunctionDecl* own_callee(const CallExpr& call) {
    return call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
}

/// Where pointers come from, whatever the path taken and whoever the caller.
class PointerFlow {
public:
    PointerFlow(const FunctionDecl& kernel, std::span<const std::uint32_t> pitched,
                const std::map<FunctionId, const FunctionDecl*>& functions)
        : anything_(unpitched_origin | ((Origins{1} << pitched.size()) - 1)) {
        for (const ParmVarDecl* parameter : kernel.parameters())
            held_[parameter] = unpitched_origin;
        for (std::size_t bit = 0; bit < pitched.size(); ++bit) {
            held_[kernel.getParamDecl(pitched[bit])] = Origins{1} << bit;
        }
        for (const FunctionDecl* function : llvm::make_second_range(functions)) {
            walk(function->getBody(), [&](const Stmt& step) { note_flows(step, *function); });
        }
        for (bool has_grown = true; std::exchange(has_grown, false);) {
            for (const auto& [holder, value] : flows_) {
                const Origins all = of_pointer(*value) | held_.lookup(holder);
                has_grown |= std::exchange(held_[holder], all) != all;
            }
        }
    }

    Origins of_pointer(const Expr& pointer) const {
        const Expr* value = pointer.IgnoreParens();
        if (!value->getType()->isPointerType()) return anything_;
        if (const auto* cast = dyn_cast<CastExpr>(value)) return of_cast(*cast);
        if (const auto* unary = dyn_cast<UnaryOperator>(value)) {
            if (unary->getOpcode() == UO_AddrOf) return of_object(*unary->getSubExpr());
            if (unary->isIncrementDecrementOp()) return held_in(*unary->getSubExpr());
        } else if (const auto* binary = dyn_cast<BinaryOperator>(value)) {
            if (binary->isCompoundAssignmentOp()) return held_in(*binary->getLHS());
            const bool is_left =
                binary->isAdditiveOp() && binary->getLHS()->getType()->isPointerType();
            return of_pointer(is_left ? *binary->getLHS() : *binary->getRHS());
        } else if (const auto* choice = dyn_cast<ConditionalOperator>(value)) {
            return of_pointer(*choice->getTrueExpr()) | of_pointer(*choice->getFalseExpr());
        } else if (const auto* call = dyn_cast<CallExpr>(value); call && own_callee(*call)) {
            return held_.lookup(own_callee(*call));
        }
        return anything_;
    }

    Origins of_object(const Expr& lvalue) const {
        const Expr* object = lvalue.IgnoreParens();
        const Expr* base = nullptr;
        if (const auto* element = dyn_cast<ArraySubscriptExpr>(object)) base = element->getBase();
        if (const auto* member = dyn_cast<MemberExpr>(object)) base = member->getBase();
        if (const auto* unary = dyn_cast<UnaryOperator>(object)) base = unary->getSubExpr();
        if (base == nullptr) return isa<DeclRefExpr>(object) ? unpitched_origin : anything_;
        return base->isLValue() ? of_object(*base) : of_pointer(*base);
    }

private:
    void note_flows(const Stmt& step, const FunctionDecl& function) {
        if (const auto* group = dyn_cast<DeclStmt>(&step)) {
            for (const Decl* declaration : group->decls()) {
                const auto* variable = dyn_cast<VarDecl>(declaration);
                if (variable != nullptr) add_flow(variable, variable->getInit());
            }
        } else if (const auto* binary = dyn_cast<BinaryOperator>(&step)) {
            if (binary->getOpcode() != BO_Assign) return;
            add_flow(named_variable(*binary->getLHS()), binary->getRHS());
        } else if (const auto* unary = dyn_cast<UnaryOperator>(&step)) {
            const VarDecl* variable = named_variable(*unary->getSubExpr());
            if (variable != nullptr && unary->getOpcode() == UO_AddrOf) held_[variable] = anything_;
        } else if (const auto* exit = dyn_cast<ReturnStmt>(&step)) {
            add_flow(&function, exit->getRetValue());
        } else if (const auto* call = dyn_cast<CallExpr>(&step); call && own_callee(*call)) {
            for (const auto [parameter, argument] :
                 llvm::zip(own_callee(*call)->parameters(), call->arguments())) {
                add_flow(parameter, argument);
            }
        }
    }

    void add_flow(const Decl* holder, const Expr* value) {
        if (holder != nullptr && value != nullptr && value->getType()->isPointerType()) {
            flows_.emplace_back(holder, value);
        }
    }

    Origins held_in(const Expr& lvalue) const {
        const VarDecl* variable = named_variable(lvalue);
        return variable && variable->isLocalVarDeclOrParm() && !variable->hasExternalStorage()
                   ? held_.lookup(variable)
                   : anything_;
    }

    Origins of_cast(const CastExpr& cast) const {
        switch (cast.getCastKind()) {
            case CK_LValueToRValue: return held_in(*cast.getSubExpr());
            case CK_ArrayToPointerDecay: return of_object(*cast.getSubExpr());
            case CK_NullToPointer: return 0;
            default: return of_pointer(*cast.getSubExpr());
        }
    }

    Origins anything_;
    llvm::DenseMap<const Decl*, Origins> held_;  ///< By a variable, or in a function's result.
    std::vector<std::pair<const Decl*, const Expr*>> flows_;
};

/// The operand that `step` loads, stores or updates, if any.
const Expr* accessed_operand(const Stmt& step) {
    if (const auto* cast = dyn_cast<CastExpr>(&step)) {
        return cast->getCastKind() == CK_LValueToRValue ? cast->getSubExpr() : nullptr;
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(&step)) {
        return unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
    }
    const auto* binary = dyn_cast<BinaryOperator>(&step);
    return binary && binary->isAssignmentOp() ? binary->getLHS() : nullptr;
}

/// A vector's components have no address. This gives the vector, or the pointer to it before `->`.
const Expr& without_components(const Expr& lvalue) {
    const Expr* object = lvalue.IgnoreParens();
    if (const auto* part = dyn_cast<ExtVectorElementExpr>(object)) {
        return without_components(*part->getBase());
    }
    const auto* element = dyn_cast<ArraySubscriptExpr>(object);
    const bool is_component = element && element->getBase()->getType()->isVectorType();
    return is_component ? without_components(*element->getBase()) : *object;
}

/// Whether the object may be less aligned than its type, which a pointer to it would forget.
bool is_in_packed_struct(const Expr& lvalue) {
    const Expr* object = lvalue.IgnoreParenImpCasts();
    if (const auto* member = dyn_cast<MemberExpr>(object)) {
        const auto* record = cast<Decl>(member->getMemberDecl()->getDeclContext());
        return member->getMemberDecl()->hasAttr<PackedAttr>() || record->hasAttr<PackedAttr>() ||
               record->hasAttr<MaxFieldAlignmentAttr>() ||
               (!member->isArrow() && is_in_packed_struct(*member->getBase()));
    }
    const auto* element = dyn_cast<ArraySubscriptExpr>(object);
    return element && element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
           is_in_packed_struct(*element->getBase());
}

/// How many elements an index of one passes over, for `vload4`, `vstorea_half3_rte` and the rest.
std::uint64_t elements_a_step(StringRef name) {
    StringRef digits = name.drop_until(llvm::isDigit);
    std::uint64_t count = 1;
    if (!digits.empty()) digits.consumeInteger(10, count);
    return count == 3 && name.contains("a_half") ? 4 : count;
}

class AccessReader {
public:
    AccessReader(const ASTContext& context, const PointerFlow& flow)
        : context_(context), flow_(flow) {}

    void read(FunctionId id, const FunctionDecl& function) {
        function_ = id;
        visit(function.getBody(), 0);
    }

    PitchedAccesses take() { return std::move(found_); }

private:
    void visit(const Stmt* step, unsigned depth) {
        if (step == nullptr || !seen_.insert(step).second) return;
        const std::size_t count = found_.list.size();
        if (const Expr* operand = accessed_operand(*step)) note_operand(*operand);
        if (const auto* call = dyn_cast<CallExpr>(step)) note_call(*call);
        if (isa<AtomicExpr>(step)) refuse(*step, "a compiler's own atomic");
        // An assignment counts for its right side too, so chains of them are left out.
        depth += found_.list.size() > count && !isa<BinaryOperator>(step) ? 1 : 0;
        if (depth > max_nested_accesses) refuse(*step, "an access nested too deeply in others");
        for (const Stmt* child : step->children()) visit(child, depth);
    }

    void note_operand(const Expr& operand) {
        const Expr& whole = without_components(operand);
        if (!whole.isLValue()) return note_pointer(whole);
        const QualType type = whole.getType();
        if (!may_be_global(type)) return;
        const PitchedAccess* access =
            add(PitchedAccess::Kind::object, whole, type, flow_.of_object(whole));
        if (access != nullptr && access->alignment_bytes > 1 && is_in_packed_struct(whole)) {
            refuse(whole, "a member of a packed struct");
        }
    }

    void note_pointer(const Expr& pointer) {
        if (!is_pitched(pointer)) return;
        add(PitchedAccess::Kind::pointer, pointer, pointer.getType()->getPointeeType(),
            flow_.of_pointer(pointer));
    }

    void note_call(const CallExpr& call) {
        if (own_callee(call) != nullptr || call.getDirectCallee() == nullptr) return;
        const StringRef name = call.getDirectCallee()->getName();
        for (const Expr* argument : call.arguments()) {
            if (!is_pitched(*argument)) continue;
            if (name.startswith("vload") || name.startswith("vstore")) {
                note_vector_call(call, name, *argument);
            } else if (name.startswith("atom") ||
                       llvm::is_contained(plain_pointer_builtins, name)) {
                note_pointer(*argument);
            } else {
                refuse(call, "a call to " + name.str());
            }
        }
    }

    void note_vector_call(const CallExpr& call, StringRef name, const Expr& pointer) {
        const QualType element = pointer.getType()->getPointeeType();
        const auto kind =
            name.startswith("vload") ? PitchedAccess::Kind::vload : PitchedAccess::Kind::vstore;
        PitchedAccess& access = *add(kind, *call.getCallee(), element, flow_.of_pointer(pointer));
        for (const Expr* argument : call.arguments()) access.arguments.push_back(span(*argument));
        access.step_bytes = elements_a_step(name) * context_.getTypeSize(element) / 8;
        if (name.contains("a_half")) access.alignment_bytes = access.step_bytes;
    }

    bool is_pitched(const Expr& value) const {
        return value.getType()->isPointerType() &&
               may_be_global(value.getType()->getPointeeType()) &&
               (flow_.of_pointer(value) & ~unpitched_origin) != 0;
    }

    /// Null if the access is to no pitched argument.
    PitchedAccess* add(PitchedAccess::Kind kind, const Expr& code, QualType type, Origins origins) {
        if ((origins & ~unpitched_origin) == 0) return nullptr;
        if (type.getAddressSpace() == LangAS::opencl_generic) {
            refuse(code, "an access through a generic pointer");
        }
        const std::uint64_t alignment =
            type->isIncompleteType() ? 1 : context_.getTypeAlignInChars(type).getQuantity();
        found_.list.push_back({kind, origins, alignment, function_, span(code)});
        return &found_.list.back();
    }

    TokenSpan span(const Expr& code) {
        const SourceManager& sources = context_.getSourceManager();
        const CharSourceRange range = Lexer::makeFileCharRange(
            CharSourceRange::getTokenRange(code.getSourceRange()), sources, context_.getLangOpts());
        if (range.isInvalid() || !sources.isWrittenInMainFile(range.getBegin())) {
            refuse(code, "an access inside one of OpenCL's macros");
            return {};
        }
        const std::size_t offset = sources.getFileOffset(range.getBegin());
        return {offset, sources.getFileOffset(range.getEnd()) - offset};
    }

    void refuse(const Stmt& code, const std::string& what) {
        if (!found_.refusal.empty()) return;
        found_.refusal = what + " at " + source_position(context_, code.getBeginLoc());
    }

    const ASTContext& context_;
    const PointerFlow& flow_;
    FunctionId function_ = 0;
    llvm::DenseSet<const Stmt*> seen_;  ///< One initialiser may serve several elements.
    PitchedAccesses found_;
};

std::map<FunctionId, const FunctionDecl*> definitions_reached(const ASTContext& context,
                                                              const Outline& outline,
                                                              FunctionId kernel) {
    const std::vector<bool> is_reached = functions_reached(outline, {kernel});
    std::map<std::size_t, FunctionId> by_offset;
    for (FunctionId id = 0; id < is_reached.size(); ++id) {
        const std::optional<TokenSpan>& body = outline.functions[id].body;
        if (body && is_reached[id]) by_offset[body->offset] = id;
    }
    std::map<FunctionId, const FunctionDecl*> definitions;
    for (const Decl* declaration : context.getTranslationUnitDecl()->decls()) {
        const auto* function = dyn_cast<FunctionDecl>(declaration);
        if (function == nullptr || !function->doesThisDeclarationHaveABody()) continue;
        const auto found = by_offset.find(
            context.getSourceManager().getFileOffset(function->getBody()->getBeginLoc()));
        if (found != by_offset.end()) definitions[found->second] = function;
    }
    return definitions;
}

}  // namespace

PitchedAccesses read_accesses(const ParsedProgram& program, const Outline& outline,
                              FunctionId kernel, std::span<const std::uint32_t> pitched) {
    const auto functions = definitions_reached(program.context, outline, kernel);
    const PointerFlow flow(*functions.at(kernel), pitched, functions);
    AccessReader reader(program.context, flow);
    for (const auto& [id, function] : functions) reader.read(id, *function);
    return reader.take();
}

}  // namespace yoke::compiler
