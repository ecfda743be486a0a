#include "analysis/memory/Effects.h"

#include "analysis/memory/Pointers.h"
#include "analysis/memory/Spaces.h"
#include "source/parse/Lowering.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

constexpr Effects Anything{true, true, true};

/// Whether the node does nothing but run its parts, unless it is a store, a load or a call.
bool isKnown(const Stmt *node) {
  return isa<CompoundStmt, DeclStmt, NullStmt, IfStmt, SwitchStmt, SwitchCase, ForStmt, WhileStmt,
             DoStmt, BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt, AttributedStmt,
             IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral, CXXBoolLiteralExpr,
             PredefinedExpr, DeclRefExpr, OpaqueValueExpr, ConstantExpr, ParenExpr, UnaryOperator,
             BinaryOperator, AbstractConditionalOperator, UnaryExprOrTypeTraitExpr, CastExpr,
             AsTypeExpr, ArraySubscriptExpr, MemberExpr, ExtVectorElementExpr, InitListExpr,
             ImplicitValueInitExpr, CompoundLiteralExpr, CXXThisExpr, CXXNullPtrLiteralExpr,
             GNUNullExpr, CXXScalarValueInitExpr, MaterializeTemporaryExpr, TypeTraitExpr,
             OffsetOfExpr, SourceLocExpr, CXXForRangeStmt>(node);
}

bool destroysAnything(const Stmt *node) {
  const auto *statement = dyn_cast<DeclStmt>(node);
  return statement && llvm::any_of(statement->decls(), [](const Decl *decl) {
           return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getType().isDestructedType();
         });
}

Effects effectsOf(const Unit &unit, const Stmt *root, bool isWholeFunction);

/// Its stores to its own variables are none of its callers' business.
Effects summaryOf(const Unit &unit, const FunctionDecl &function) {
  const auto [entry, isNew] =
      unit.memo<std::unordered_map<const FunctionDecl *, Effects>>().try_emplace(&function,
                                                                                 Anything);
  Effects &known = entry->second;
  if (!isNew)
    return known;
  Effects effects = effectsOf(unit, function.getBody(), true);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer *member : constructor->inits())
      effects |= effectsOf(unit, member->getInit(), true);
  return known = effects;
}

Effects effectsOfCallee(const Unit &unit, const FunctionDecl *callee) {
  const auto builtin = builtinOf(callee);
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (const FunctionDecl *definition = callee && !builtin ? callee->getDefinition() : nullptr)
    return definition->getBody() && !(method && method->isVirtual()) ? summaryOf(unit, *definition)
                                                                     : Anything;
  return builtin ? Effects{!builtin->isPure(), builtin->ordersMemory(), builtin->synchronizes()}
                 : Anything;
}

Effects effectsOfCall(const Unit &unit, const CallExpr *call) {
  if (lambdaBehind(call))
    return {};
  if (isa<CUDAKernelCallExpr>(call))
    return Anything;
  if (!isOpaqueCall(call))
    return effectsOfCallee(unit, call->getDirectCallee());
  // A build may choose any function, but none that adds a barrier.
  Effects effects{.writes = true, .ordersMemory = true};
  if (const Expr *name =
          cast<OpaqueValueExpr>(call->getCallee()->IgnoreParenImpCasts())->getSourceExpr())
    effects |=
        effectsOfCallee(unit, dyn_cast_or_null<FunctionDecl>(name->getReferencedDeclOfCallee()));
  return effects;
}

Effects effectsOf(const Unit &unit, const Stmt *root, bool isWholeFunction) {
  Effects effects;
  findNode(root, [&](const Stmt *node) {
    const auto *load = dyn_cast<ImplicitCastExpr>(node);
    if (const Expr *target = storedBy(node)) {
      const VarDecl *variable = variableHolding(target);
      effects.writes |= !(isWholeFunction && variable && isPrivate(variable));
      effects.ordersMemory |=
          target->getType().isVolatileQualified() && spaceOf(unit, target) != Space::Private;
    } else if (const auto *call = dyn_cast<CallExpr>(node)) {
      effects |= effectsOfCall(unit, call);
    } else if (load && load->getCastKind() == CK_LValueToRValue) {
      const QualType object = load->getSubExpr()->getType();
      if (object.isVolatileQualified() || object->isAtomicType())
        effects |=
            {.writes = true, .ordersMemory = spaceOf(unit, load->getSubExpr()) != Space::Private};
    } else if (const auto *construction = dyn_cast<CXXConstructExpr>(node)) {
      effects |= effectsOfCallee(unit, construction->getConstructor());
    } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node)) {
      effects |= effectsOf(unit, argument->getExpr(), isWholeFunction);
    } else if (const auto *initial = dyn_cast<CXXDefaultInitExpr>(node)) {
      effects |= effectsOf(unit, initial->getExpr(), isWholeFunction);
    } else if (const auto *assembly = dyn_cast<GCCAsmStmt>(node);
               assembly && unit.ast().getLangOpts().CPlusPlus && !assembly->isVolatile() &&
               assembly->getNumOutputs() > 0 && assembly->getNumClobbers() == 0) {
      effects.writes = true;
    } else if (!isKnown(node) || destroysAnything(node)) {
      effects = Anything;
    }
    return effects == Anything;
  });
  return effects;
}

} // namespace

Effects &Effects::operator|=(const Effects &other) {
  writes |= other.writes;
  ordersMemory |= other.ordersMemory;
  synchronizes |= other.synchronizes;
  return *this;
}

Effects effectsOf(const Unit &unit, const Stmt *node) { return effectsOf(unit, node, false); }

bool readsMemory(const Unit &unit, const Expr *expr, Purpose purpose) {
  return (purpose == Purpose::Proof && findUnknownOption(unit, expr)) ||
         findNode<Expr>(expr, [&](const Expr *node) {
           if (const auto *call = dyn_cast<CallExpr>(node))
             return builtinOf(call).value_or(Builtin{}).readsMemory();
           if (const auto *construction = dyn_cast<CXXConstructExpr>(node))
             return !construction->getConstructor()->isTrivial();
           const auto *load = dyn_cast<ImplicitCastExpr>(node);
           if (!load || load->getCastKind() != CK_LValueToRValue ||
               isa<CompoundLiteralExpr>(load->getSubExpr()->IgnoreParens()))
             return false;
           const VarDecl *variable = variableHolding(load->getSubExpr());
           return spaceOf(unit, load->getSubExpr()) != Space::Constant &&
                  !(variable &&
                    (isPlain(unit, variable) ||
                     (variable->getType().isConstQualified() &&
                      variable->getType()->isArithmeticType() && onlyValueOf(unit, variable))));
         });
}

bool isInvariant(const Unit &unit, const Expr *expr, const Stmt *region, Purpose purpose) {
  return isPure(unit, expr) && !readsMemory(unit, expr, purpose) &&
         !findNode<DeclRefExpr>(expr, [&](const DeclRefExpr *name) {
           const auto *variable = dyn_cast<VarDecl>(name->getDecl());
           return variable && isPrivate(variable) &&
                  (isDeclaredIn(unit, variable, region) ||
                   !writesIn(unit, variable, region).empty());
         });
}

llvm::DenseSet<const VarDecl *> variablesWrittenIn(const Stmt *region) {
  llvm::DenseSet<const VarDecl *> written;
  forEach(region, [&](const Stmt *node) {
    if (const Expr *target = storedBy(node); target && variableHolding(target))
      written.insert(variableHolding(target));
  });
  return written;
}

} // namespace unspill
