#include "analysis/memory/MemoryEffects.h"

#include "analysis/memory/Effects.h"
#include "analysis/memory/Pointers.h"
#include "analysis/memory/Spaces.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace clang;

namespace unspill {
namespace {

bool isBuffer(Space space) { return space == Space::Global || space == Space::Constant; }

bool mayBeGlobal(Space space) { return space == Space::Global || space == Space::Generic; }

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
SmallVector<const Expr *, 2> pointersWrittenBy(const Unit &unit, const Stmt *node) {
  if (isa<AsmStmt, AtomicExpr, BlockExpr, CXXDefaultArgExpr>(node) ||
      (isa<CXXConstructExpr, DeclStmt>(node) && unit.ast().getLangOpts().CPlusPlus &&
       effectsOf(unit, node) == Effects{true, true, true}) ||
      (isa<CXXConstructExpr>(node) && !isPure(unit, node)))
    return {nullptr};
  if (const Expr *target = storedBy(node)) {
    const Root root = rootOfLValue(target);
    // A vector's component has no address space of its own.
    if (root.variable ? mayBeGlobal(spaceOf(root.variable))
                      : !root.pointer || mayBeGlobal(spaceBehind(unit, root.pointer)))
      return {root.pointer};
  }
  const auto *call = dyn_cast<CallExpr>(node);
  if (!call || definitionCalledBy(call))
    return {};
  if (builtinOf(call).value_or(Builtin{}).kind == Builtin::Unknown)
    return {nullptr};
  // In C++ it may write through a reference, or through a pointer within an object.
  if (unit.ast().getLangOpts().CPlusPlus && !builtinOf(call)->isPure() &&
      (objectOf(call) || llvm::any_of(call->arguments(), [](const Expr *argument) {
         return argument->isGLValue() || argument->getType()->isRecordType();
       })))
    return {nullptr};
  SmallVector<const Expr *, 2> pointers;
  for (const Expr *argument : call->arguments())
    if (const QualType pointee = argument->getType()->getPointeeType();
        !pointee.isNull() && mayBeGlobal(spaceBehind(unit, argument)) &&
        !pointee.isConstQualified()) {
      const VarDecl *variable = rootOfPointer(argument).variable;
      if (!variable || mayBeGlobal(spaceOf(variable)))
        pointers.push_back(argument);
    }
  return pointers;
}

/// Like pointersWrittenBy, but a call of a helper counts with what the helper writes.
SmallVector<const Expr *, 2> pointersWrittenAt(const Unit &unit, const Stmt *node) {
  const auto *call = dyn_cast<CallExpr>(node);
  const FunctionDecl *helper = call ? definitionCalledBy(call) : nullptr;
  if (!helper)
    return pointersWrittenBy(unit, node);

  using Parameters = llvm::SmallSetVector<const ParmVarDecl *, 2>;
  const auto [entry, isNew] =
      unit.memo<std::unordered_map<const FunctionDecl *, Parameters>>().try_emplace(helper);
  Parameters &written = entry->second;
  if (isNew)
    forEach(helper->getBody(), [&](const Stmt *inner) {
      for (const Expr *pointer : pointersWrittenAt(unit, inner))
        written.insert(bufferOf(unit, pointer));
    });
  return llvm::map_to_vector<2>(written, [&](const ParmVarDecl *parameter) {
    return parameter ? argumentsOf(call)[parameter->getFunctionScopeIndex()] : nullptr;
  });
}

} // namespace

std::optional<Load> loadAt(const Unit &unit, const Stmt *node) {
  if (const auto *call = dyn_cast<CallExpr>(node)) {
    if (!callsBuiltin(call, Builtin::VectorLoad))
      return std::nullopt;
    const Expr *pointer = call->getArg(1)->IgnoreParenImpCasts();
    const Space space = spaceBehind(unit, pointer);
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
  const Space space = spaceOf(unit, lvalue);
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
  if (load.space == Space::Constant)
    return nullptr;
  const ParmVarDecl *read = bufferOf(unit, load.pointer);
  const auto mayAlias = [&](const Expr *pointer) {
    const ParmVarDecl *written = bufferOf(unit, pointer);
    return !read || !written || read == written ||
           !(read->getType().isRestrictQualified() || written->getType().isRestrictQualified());
  };
  const Stmt *store = findNode(region, [&](const Stmt *node) {
    return llvm::any_of(pointersWrittenAt(unit, node), mayAlias);
  });
  // Assembly is no expression, so the load stands in for it.
  return store && !isa<Expr>(store) ? load.expr : cast_or_null<Expr>(store);
}

Outcome checkUnchanged(const Unit &unit, const Load &load, const Stmt *region,
                       const FunctionDecl &kernel) {
  if (load.expr->getType().isVolatileQualified())
    return Refusal{unit.place(load.expr), unit.quote(load.expr) + " is volatile"};
  // After an atomic or a fence, those of another group, another kernel or the host may show.
  if (const Stmt *fence =
          load.space == Space::Constant ? nullptr : findNode(region, [&](const Stmt *node) {
            return isa<Expr>(node) && effectsOf(unit, node).ordersMemory;
          }))
    return Refusal{unit.place(fence),
                   "after this, " + unit.quote(load.expr) + " may show the stores of others"};
  // Past a barrier, the stores of other work-items show, wherever they were made.
  const Expr *store =
      findStoreTo(unit, load, synchronizes(unit, region) ? kernel.getBody() : region);
  if (!store)
    return std::nullopt;
  const ParmVarDecl *buffer = bufferOf(unit, load.pointer);
  return Refusal{unit.place(store), "this may change " + unit.quote(load.expr),
                 buffer && !buffer->getType().isRestrictQualified()
                     ? "declare " + quote(buffer) + " restrict if no other argument overlaps it"
                     : ""};
}

} // namespace unspill
