#include "analysis/memory/Tables.h"

#include "analysis/loops/CountedLoop.h"
#include "analysis/memory/Pointers.h"
#include "analysis/memory/Variables.h"
#include "source/builds/Macros.h"
#include "source/text/Suppression.h"

using namespace clang;

namespace unspill {
namespace {

bool isOnlyRead(const Unit &unit, const VarDecl *variable) {
  const auto *function = cast<FunctionDecl>(variable->getDeclContext());
  return !unit.macros().mayHideUseOf(unit.extent(function->getSourceRange()),
                                     variable->getName()) &&
         llvm::none_of(unit.uses(variable), [&](const DeclRefExpr *name) {
           return classifyTableUse(unit, name).kind == TableUse::Other;
         });
}

void classifyArgument(const Unit &unit, const CallExpr *call, const Expr *argument, TableUse &use) {
  use.whole = call;
  if (builtinCalledBy(call).starts_with("vload")) {
    use.indices.push_back(call->getArg(0));
    use.kind = TableUse::Read;
    return;
  }
  const FunctionDecl *helper = rewritableHelper(unit, call);
  const unsigned index =
      std::find(call->getArgs(), call->getArgs() + call->getNumArgs(), argument) - call->getArgs();
  if (!helper || index >= helper->getNumParams())
    return;
  // The address space of a pointer that a typedef hides cannot be changed.
  use.parameter = helper->getParamDecl(index);
  if (!use.parameter->getOriginalType()->getAs<TypedefType>() && isOnlyRead(unit, use.parameter))
    use.kind = TableUse::Pass;
}

bool hasPlainElements(const VarDecl *array) {
  const auto holdsPointer = [](const auto &self, QualType type) -> bool {
    const Type *element = type->getBaseElementTypeUnsafe();
    const RecordDecl *record = element->getAsRecordDecl();
    return element->isPointerType() ||
           (record && llvm::any_of(record->fields(), [&](const FieldDecl *field) {
              return self(self, field->getType());
            }));
  };
  return array->getType()->isConstantArrayType() && !array->getType().isVolatileQualified() &&
         array->hasInit() && !holdsPointer(holdsPointer, array->getType());
}

} // namespace

const FunctionDecl *rewritableHelper(const Unit &unit, const CallExpr *call) {
  const FunctionDecl *helper = definitionCalledBy(call);
  if (!helper || isKernel(*helper) || helper->hasAttr<OverloadableAttr>() ||
      !unit.isInText(helper->getLocation()) || !unit.isInText(call->getBeginLoc()) ||
      helper->getLocation().isMacroID() || helper->getEndLoc().isMacroID())
    return nullptr;
  // The variant goes right after the helper, so that must come before the call.
  const Range extent = unit.extent(helper->getSourceRange());
  const Macros &macros = unit.macros();
  return extent.end <= unit.offset(call->getBeginLoc()) && !macros.checkMovable(extent) &&
                 !macros.isConditional(helper->getLocation(), call->getBeginLoc())
             ? helper
             : nullptr;
}

TableUse classifyTableUse(const Unit &unit, const DeclRefExpr *name) {
  TableUse use{.name = name};
  const Expr *inner = name;
  for (const Expr *outer; (outer = dyn_cast_or_null<Expr>(unit.parent(inner))); inner = outer) {
    const auto *conversion = dyn_cast<ImplicitCastExpr>(outer);
    const auto *subscript = dyn_cast<ArraySubscriptExpr>(outer);
    const auto *unary = dyn_cast<UnaryOperator>(outer);
    const auto *sum = dyn_cast<BinaryOperator>(outer);
    if (isa<UnaryExprOrTypeTraitExpr>(outer)) {
      use.kind = TableUse::Size;
      break;
    }
    if (const auto *call = dyn_cast<CallExpr>(outer)) {
      classifyArgument(unit, call, inner, use);
      break;
    }
    if (conversion && conversion->getCastKind() == CK_LValueToRValue &&
        !conversion->getType()->isPointerType()) {
      use.kind = TableUse::Read;
      use.whole = inner->IgnoreParens();
      break;
    }
    if (subscript && subscript->getBase() == inner)
      use.indices.push_back(subscript->getIdx());
    else if (sum && sum->isAdditiveOp() && sum->getType()->isPointerType())
      use.indices.push_back(sum->getLHS() == inner ? sum->getRHS() : sum->getLHS());
    else if (!isa<ParenExpr, MemberExpr, ExtVectorElementExpr>(outer) &&
             !(conversion && conversion->getType()->isPointerType()) &&
             !(unary && (unary->getOpcode() == UO_Deref ||
                         (unary->getOpcode() == UO_AddrOf && inner->IgnoreParens() != name))))
      break;
  }
  return use;
}

bool wantsLocalCopy(const Unit &unit, const TableUse &use) {
  if ((use.kind != TableUse::Read && use.kind != TableUse::Pass) ||
      isSuppressed(unit.text().str(), unit.offset(use.name->getLocation()), "stage-table"))
    return false;
  if (use.kind == TableUse::Pass)
    return true;
  const Stmt *user = unit.user(use.whole);
  if (user && storesToLocal(user) &&
      llvm::none_of(use.indices, [&](const Expr *index) { return readsMemory(unit, index); }))
    return false;
  return isa<ParmVarDecl>(use.name->getDecl()) ||
         !llvm::all_of(use.indices,
                       [&](const Expr *index) { return followsCounters(unit, index, true); });
}

bool isReadOnlyTable(const Unit &unit, const VarDecl *variable) {
  if (!isPrivate(variable) || !hasPlainElements(variable) ||
      !unit.isInText(variable->getLocation()))
    return false;
  const auto *function = cast<FunctionDecl>(variable->getDeclContext());
  llvm::StringSet<> varying{"get_global_id", "get_local_id", "get_group_id"};
  for (const ParmVarDecl *parameter : function->parameters())
    varying.insert(parameter->getName());
  forEachVariable(function->getBody(), [&](const VarDecl *own) { varying.insert(own->getName()); });
  if (unit.macros().checkNoHiddenUse(unit.extent(variable->getSourceRange()), varying))
    return false;
  // Clang folds more than the language calls constant.
  const Expr *list = variable->getInit();
  return list->isConstantInitializer(unit.ast(), /*ForRef=*/false) && !findNode<CallExpr>(list) &&
         !findNode<DeclRefExpr>(
             list, [](const DeclRefExpr *name) { return isa<VarDecl>(name->getDecl()); }) &&
         isOnlyRead(unit, variable);
}

bool isConstantTable(const VarDecl *variable) {
  return variable->getType().getAddressSpace() == LangAS::opencl_constant &&
         hasPlainElements(variable);
}

std::uint64_t bytesOf(const VarDecl *variable) {
  return variable->getASTContext().getTypeSizeInChars(variable->getType()).getQuantity();
}

} // namespace unspill
