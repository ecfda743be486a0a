#include "analysis/memory/MemoryEffects.h"

#include "analysis/memory/Pointers.h"
#include "analysis/memory/Variables.h"
#include "source/builds/Macros.h"

using namespace clang;

namespace unspill {
namespace {

bool isBuffer(LangAS space) {
  return space == LangAS::opencl_global || space == LangAS::opencl_constant;
}

bool mayBeGlobal(QualType object) {
  const LangAS space = object.getAddressSpace();
  return space == LangAS::opencl_global || space == LangAS::opencl_generic;
}

bool isAlwaysRestrict(const Unit &unit, const ParmVarDecl *parameter) {
  return parameter->getType().isRestrictQualified() &&
         llvm::any_of(unit.tokens(parameter->getSourceRange()), [&](const ExpandedToken &token) {
           return token.kind == tok::kw_restrict &&
                  !unit.macros().configurableMacroAt(token.location);
         });
}

/// Adds the parameters that `pointer` may be derived from, and null for any other source.
void addBuffers(const Unit &unit, const Expr *pointer, llvm::SmallPtrSetImpl<const VarDecl *> &seen,
                llvm::SmallPtrSetImpl<const ParmVarDecl *> &buffers) {
  const VarDecl *variable = variableNamedBy(rootOfPointer(pointer).pointer);
  if (!variable || !isPlain(unit, variable)) {
    buffers.insert(nullptr);
    return;
  }
  if (!seen.insert(variable).second)
    return;
  if (const auto *parameter = dyn_cast<ParmVarDecl>(variable))
    buffers.insert(parameter);
  else if (variable->hasInit())
    addBuffers(unit, variable->getInit(), seen, buffers);
  for (const DeclRefExpr *use : unit.uses(variable))
    if (const Access access = accessOf(unit, use); access.kind == Access::Write)
      addBuffers(unit, cast<BinaryOperator>(access.operation)->getRHS(), seen, buffers);
}

/// The pointers through which `node` itself may write global memory; null stands for any.
SmallVector<const Expr *, 2> pointersWrittenBy(const Stmt *node) {
  if (isa<AsmStmt, AtomicExpr>(node))
    return {nullptr};
  if (const Expr *target = storedBy(node)) {
    const Root root = rootOfLValue(target);
    // A vector's component has no address space of its own.
    if (root.variable ? mayBeGlobal(root.variable->getType())
                      : root.pointer && mayBeGlobal(root.pointer->getType()->getPointeeType()))
      return {root.pointer};
  }
  const auto *call = dyn_cast<CallExpr>(node);
  if (!call || definitionCalledBy(call))
    return {};
  if (builtinCalledBy(call).empty())
    return {nullptr};
  SmallVector<const Expr *, 2> pointers;
  for (const Expr *argument : call->arguments())
    if (const QualType pointee = argument->getType()->getPointeeType();
        !pointee.isNull() && mayBeGlobal(pointee) && !pointee.isConstQualified()) {
      const VarDecl *variable = rootOfPointer(argument).variable;
      if (!variable || mayBeGlobal(variable->getType()))
        pointers.push_back(argument);
    }
  return pointers;
}

/// Like pointersWrittenBy, but a call of a helper counts with what the helper writes.
SmallVector<const Expr *, 2> pointersWrittenAt(const Unit &unit, const Stmt *node, unsigned depth) {
  constexpr unsigned DeepestCall = 8;
  const auto *call = dyn_cast<CallExpr>(node);
  const FunctionDecl *helper = call ? definitionCalledBy(call) : nullptr;
  if (!helper)
    return pointersWrittenBy(node);
  if (depth == DeepestCall)
    return {nullptr};
  SmallVector<const Expr *, 2> pointers;
  forEach(helper->getBody(), [&](const Stmt *inner) {
    for (const Expr *pointer : pointersWrittenAt(unit, inner, depth + 1)) {
      const ParmVarDecl *parameter = bufferOf(unit, pointer);
      const Expr *argument = parameter ? call->getArg(parameter->getFunctionScopeIndex()) : nullptr;
      if (!llvm::is_contained(pointers, argument))
        pointers.push_back(argument);
    }
  });
  return pointers;
}

} // namespace

std::optional<Load> loadAt(const Stmt *node) {
  if (const auto *call = dyn_cast<CallExpr>(node)) {
    if (!builtinCalledBy(call).starts_with("vload"))
      return std::nullopt;
    const Expr *pointer = call->getArg(1)->IgnoreParenImpCasts();
    const LangAS space =
        QualType(pointer->getType()->isArrayType() ? pointer->getType()
                                                   : pointer->getType()->getPointeeType())
            .getAddressSpace();
    return isBuffer(space)
               ? std::optional(Load{call, rootOfPointer(call->getArg(1)).pointer, space})
               : std::nullopt;
  }
  const auto *read = dyn_cast<ImplicitCastExpr>(node);
  if (!read || read->getCastKind() != CK_LValueToRValue)
    return std::nullopt;
  const Expr *lvalue = read->getSubExpr()->IgnoreParens();
  for (const ExtVectorElementExpr *part;
       (part = dyn_cast<ExtVectorElementExpr>(lvalue)) && !part->isArrow();)
    lvalue = part->getBase()->IgnoreParens();
  const LangAS space = lvalue->getType().getAddressSpace();
  return isBuffer(space) ? std::optional(Load{lvalue, rootOfLValue(lvalue).pointer, space})
                         : std::nullopt;
}

const ParmVarDecl *bufferOf(const Unit &unit, const Expr *pointer) {
  if (!pointer)
    return nullptr;
  llvm::SmallPtrSet<const VarDecl *, 4> seen;
  llvm::SmallPtrSet<const ParmVarDecl *, 2> buffers;
  addBuffers(unit, pointer, seen, buffers);
  return buffers.size() == 1 ? *buffers.begin() : nullptr;
}

const Expr *findStoreTo(const Unit &unit, const Load &load, const Stmt *region) {
  if (load.space == LangAS::opencl_constant)
    return nullptr;
  const ParmVarDecl *read = bufferOf(unit, load.pointer);
  const auto mayAlias = [&](const Expr *pointer) {
    const ParmVarDecl *written = bufferOf(unit, pointer);
    return !read || !written || read == written ||
           !(isAlwaysRestrict(unit, read) || isAlwaysRestrict(unit, written));
  };
  const Stmt *store = findNode(region, [&](const Stmt *node) {
    return llvm::any_of(pointersWrittenAt(unit, node, 0), mayAlias);
  });
  // Assembly is no expression, so the load stands in for it.
  return store && !isa<Expr>(store) ? load.expr : cast_or_null<Expr>(store);
}

Outcome checkUnchanged(const Unit &unit, const Load &load, const Stmt *region,
                       const FunctionDecl &kernel) {
  if (load.expr->getType().isVolatileQualified())
    return Refusal{unit.place(load.expr), unit.quote(load.expr) + " is volatile"};
  // Past a barrier, the stores of other work-items show, wherever they were made.
  const Expr *store = findStoreTo(unit, load, synchronizes(region) ? kernel.getBody() : region);
  if (!store)
    return std::nullopt;
  const ParmVarDecl *buffer = bufferOf(unit, load.pointer);
  return Refusal{unit.place(store), "this may change " + unit.quote(load.expr),
                 buffer && !buffer->getType().isRestrictQualified()
                     ? "declare " + quote(buffer) + " restrict if no other argument overlaps it"
                     : ""};
}

} // namespace unspill
