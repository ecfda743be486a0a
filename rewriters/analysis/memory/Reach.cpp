#include "analysis/memory/Reach.h"

#include "analysis/memory/Elements.h"
#include "analysis/memory/Pointers.h"
#include "source/parse/Lowering.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

void reachCall(const Unit &unit, const CallExpr *call, const Expr *argument, Reach &reach) {
  reach.whole = call;
  const unsigned position = llvm::find(argumentsOf(call), argument) - argumentsOf(call).begin();
  const FunctionDecl *helper = definitionCalledBy(call);
  if (lambdaBehind(call) ||
      (helper && (argument == objectOf(call) || position < helper->getNumParams()))) {
    reach.kind = Reach::Pass;
    reach.parameter =
        helper && argument != objectOf(call) ? helper->getParamDecl(position) : nullptr;
    return;
  }
  if (isBulkOperation(call)) {
    reach.kind = argument == call->getArg(0) ? Reach::Write : Reach::Read;
    reach.isStraight = false;
    return reach.indices.push_back(call->getArg(2));
  }
  switch (const Builtin::Kind kind = builtinOf(call).value_or(Builtin{}).kind) {
  case Builtin::VectorLoad:
  case Builtin::VectorStore:
    reach.kind = kind == Builtin::VectorLoad ? Reach::Read : Reach::Write;
    return reach.indices.push_back(call->getArg(call->getNumArgs() - 2));
  case Builtin::TwoResults:
    reach.kind = Reach::Write;
    return;
  case Builtin::Shuffle:
    reach.kind = Reach::Read;
    return reach.indices.append(scalarsOf(unit, call->getArg(call->getNumArgs() - 1)));
  default:
    return;
  }
}

/// Follows a pointer that is stored or compared.
void reachVariable(const Stmt *user, const Expr *pointer, Reach &reach) {
  const auto *op = dyn_cast<BinaryOperator>(user);
  const VarDecl *holder = nullptr;
  if (op && op->getOpcode() == BO_Assign)
    holder = variableNamedBy(op->getLHS());
  else if (isa<DeclStmt>(user))
    forEachVariable(user, [&](const VarDecl *variable) {
      holder = variable->getInit() == pointer ? variable : holder;
    });
  const bool isHeld = holder && holder->getType()->isPointerType() && isPrivate(holder);

  if (isHeld || (op && (op->isComparisonOp() || op->getOpcode() == BO_Sub)))
    reach.kind = Reach::Pointer;
}

/// Follows an lvalue that is lent, passed by reference or bound to one. Returns whether it is.
bool reachReference(const Unit &unit, const Stmt *user, const Expr *lvalue, Reach &reach) {
  const auto *method = dyn_cast_or_null<MemberExpr>(user);
  if (method && isa<CXXMethodDecl>(method->getMemberDecl()))
    user = unit.parent(method);
  if (const auto *call = dyn_cast_or_null<CallExpr>(user)) {
    reachCall(unit, call, lvalue, reach);
    if (!holdsArray(lvalue->getType()) && borrowerOf(unit, {Access::Address, lvalue, call}))
      reach.kind = Reach::Write;
    else if (isStandardArray(lvalue->getType()) && objectOf(call)) {
      reach.kind = Reach::Write;
      if (isa<CXXOperatorCallExpr>(call))
        llvm::append_range(reach.indices, argumentsOf(call));
    }
    return true;
  }
  if (!isa_and_nonnull<DeclStmt>(user))
    return false;
  reach.kind = Reach::Pointer;
  reach.isStraight = false;
  return true;
}

} // namespace

Reach reachOf(const Unit &unit, const Expr *name) {
  Reach reach{.name = name, .whole = name};
  if (accessOf(unit, name).kind == Access::Unevaluated) {
    reach.kind = Reach::Size;
    return reach;
  }
  // Until its value is loaded, a pointer variable is not the storage that it leads to.
  bool isVariable = name->getType()->isPointerType() && name->isGLValue();
  for (const Expr *inner = name;;) {
    const Stmt *parent = unit.parent(inner);
    const auto *outer = dyn_cast_or_null<Expr>(parent);
    const auto *conversion = dyn_cast_or_null<CastExpr>(parent);
    const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(parent);
    const auto *unary = dyn_cast_or_null<UnaryOperator>(parent);
    const auto *sum = dyn_cast_or_null<BinaryOperator>(parent);
    const auto *choice = dyn_cast_or_null<ConditionalOperator>(parent);
    const bool isPointer = !inner->isGLValue() && inner->getType()->isPointerType();
    reach.whole = inner->IgnoreParens();

    if (outer && storedBy(outer) == inner) {
      reach.kind = isVariable ? Reach::Pointer : Reach::Write;
      if (!isVariable || (sum && sum->getOpcode() == BO_Assign))
        return reach;
      reach.indices.push_back(outer);
      reach.isStraight = isVariable = false;
      if (!isa_and_nonnull<Expr>(unit.parent(outer)))
        return reach;
      reach.kind = Reach::Escape;
    } else if (conversion && conversion->getCastKind() == CK_LValueToRValue) {
      const auto *call = dyn_cast_or_null<CallExpr>(unit.parent(outer));
      if (!std::exchange(isVariable, false)) {
        reach.kind = Reach::Read;
        if (call && (holdsArray(outer->getType()) || isShuffle(call)))
          reachCall(unit, call, outer, reach);
        return reach;
      }
    } else if (isa_and_nonnull<ParenExpr>(parent) ||
               (conversion && conversion->isGLValue() && isa<ImplicitCastExpr>(conversion) &&
                conversion->getCastKind() == CK_NoOp)) {
      // They change nothing.
    } else if (isVariable || (inner->isGLValue() && reachReference(unit, parent, inner, reach))) {
      return reach;
    } else if (conversion &&
               (outer->getType()->isPointerType() ||
                (conversion->getCastKind() == CK_LValueBitCast &&
                 !outer->getType()->isIncompleteType() &&
                 bytesOf(unit.ast(), outer->getType()) <= bytesOf(unit.ast(), inner->getType())))) {
      reach.isStraight &= isa<ImplicitCastExpr>(conversion);
    } else if (subscript && subscript->getBase() == inner) {
      reach.indices.push_back(subscript->getIdx());
    } else if (sum && sum->isAdditiveOp() && sum->getType()->isPointerType()) {
      reach.indices.push_back(sum->getLHS() == inner ? sum->getRHS() : sum->getLHS());
    } else if (choice && isPointer && choice->getCond() != inner) {
      reach.indices.push_back(choice->getCond());
      reach.isStraight = false;
    } else if (unary && unary->getOpcode() == UO_AddrOf) {
      reach.isStraight &= inner->IgnoreParens() != name;
    } else if (!isa_and_nonnull<MemberExpr, ExtVectorElementExpr>(parent) &&
               !(unary && unary->getOpcode() == UO_Deref)) {
      if (const auto *call = dyn_cast_or_null<CallExpr>(parent); call && isPointer)
        reachCall(unit, call, inner, reach);
      else if (call)
        reach.whole = call;
      else if (parent && isPointer)
        reachVariable(parent, inner, reach);
      return reach;
    }
    inner = outer;
  }
}

Aliases::Aliases(const Unit &unit, const VarDecl *variable) : storage(variable) {
  if (variable->getType()->isPointerType())
    pointers.insert(std::exchange(storage, nullptr));
  const auto followUses = [&](const VarDecl *carrier) {
    for (const DeclRefExpr *use : unit.uses(carrier))
      for (const Stmt *node = use; isa_and_nonnull<Expr>(node); node = unit.parent(node)) {
        const Stmt *parent = unit.parent(node);
        const auto *assignment = dyn_cast_or_null<BinaryOperator>(parent);
        const VarDecl *target = nullptr;
        if (assignment && assignment->getOpcode() == BO_Assign && assignment->getRHS() == node)
          target = variableNamedBy(assignment->getLHS());
        else if (isa_and_nonnull<DeclStmt>(parent))
          forEachVariable(parent,
                          [&](const VarDecl *v) { target = v->getInit() == node ? v : target; });
        if (target && target->getType()->isReferenceType() && !assignment &&
            liesIn(cast<Expr>(node)))
          references.insert(target);
        if (target && target->getType()->isPointerType() && isPrivate(target) &&
            leadsInto(cast<Expr>(node)))
          pointers.insert(target);
      }
  };
  if (storage)
    followUses(storage);
  for (size_t pointer = 0, reference = 0;
       pointer < pointers.size() || reference < references.size();)
    followUses(pointer < pointers.size() ? pointers[pointer++] : references[reference++]);
}

bool Aliases::leadsInto(const Expr *pointer) const {
  pointer = pointer->IgnoreParens();
  if (!pointer->getType()->isPointerType())
    return false;
  if (isa<DeclRefExpr>(pointer))
    return pointers.contains(variableNamedBy(pointer));
  if (const auto *cast = dyn_cast<CastExpr>(pointer))
    return cast->getCastKind() == CK_ArrayToPointerDecay ? liesIn(cast->getSubExpr())
                                                         : leadsInto(cast->getSubExpr());
  if (const auto *op = dyn_cast<UnaryOperator>(pointer))
    return op->getOpcode() == UO_AddrOf
               ? liesIn(op->getSubExpr())
               : op->isIncrementDecrementOp() && leadsInto(op->getSubExpr());
  if (const auto *op = dyn_cast<BinaryOperator>(pointer))
    return (!op->isCommaOp() && leadsInto(op->getLHS())) || leadsInto(op->getRHS());
  const auto *choice = dyn_cast<ConditionalOperator>(pointer);
  return choice && (leadsInto(choice->getTrueExpr()) || leadsInto(choice->getFalseExpr()));
}

bool Aliases::liesIn(const Expr *lvalue) const {
  lvalue = lvalue->IgnoreParens();
  if (const auto *conversion = dyn_cast<CastExpr>(lvalue); conversion && conversion->isGLValue())
    return liesIn(conversion->getSubExpr());
  if (isa<DeclRefExpr>(lvalue) && references.contains(variableNamedBy(lvalue)))
    return true;
  if (const Expr *base = baseOf(lvalue))
    return base->getType()->isPointerType() ? leadsInto(base) : liesIn(base);
  if (const auto *op = dyn_cast<UnaryOperator>(lvalue))
    return op->getOpcode() == UO_Deref && leadsInto(op->getSubExpr());
  return storage && isa<DeclRefExpr>(lvalue) && variableNamedBy(lvalue) == storage;
}

} // namespace unspill
