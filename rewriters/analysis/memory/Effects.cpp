#include "analysis/memory/Effects.h"

#include <clang/AST/ExprCXX.h>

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
             ImplicitValueInitExpr, CompoundLiteralExpr>(node);
}

Effects effectsOf(const Unit &unit, const Stmt *root, bool isWholeFunction);

/// Its stores to its own variables are none of its callers' business.
Effects summaryOf(const Unit &unit, const FunctionDecl &function) {
  const auto [entry, isNew] =
      unit.memo<std::unordered_map<const FunctionDecl *, Effects>>().try_emplace(&function,
                                                                                 Anything);
  Effects &known = entry->second;
  return isNew ? known = effectsOf(unit, function.getBody(), true) : known;
}

Effects effectsOfCallee(const Unit &unit, const FunctionDecl *callee) {
  if (const FunctionDecl *definition = callee ? callee->getDefinition() : nullptr)
    return definition->getBody() ? summaryOf(unit, *definition) : Anything;
  const auto builtin = builtinOf(callee);
  return builtin ? Effects{!builtin->isPure(), builtin->ordersMemory(), builtin->synchronizes()}
                 : Anything;
}

Effects effectsOfCall(const Unit &unit, const CallExpr *call) {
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
      effects.ordersMemory |= target->getType().isVolatileQualified() &&
                              spaceOf(unit, target->getType()) != Space::Private;
    } else if (const auto *call = dyn_cast<CallExpr>(node)) {
      effects |= effectsOfCall(unit, call);
    } else if (load && load->getCastKind() == CK_LValueToRValue) {
      const QualType object = load->getSubExpr()->getType();
      if (object.isVolatileQualified() || object->isAtomicType())
        effects |= {.writes = true, .ordersMemory = spaceOf(unit, object) != Space::Private};
    } else if (!isKnown(node)) {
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
           const auto *load = dyn_cast<ImplicitCastExpr>(node);
           if (!load || load->getCastKind() != CK_LValueToRValue ||
               isa<CompoundLiteralExpr>(load->getSubExpr()->IgnoreParens()))
             return false;
           const VarDecl *variable = variableHolding(load->getSubExpr());
           return spaceOf(unit, load->getSubExpr()->getType()) != Space::Constant &&
                  !(variable && isPlain(unit, variable));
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
