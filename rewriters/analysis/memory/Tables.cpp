#include "analysis/memory/Tables.h"

#include "analysis/loops/CountedLoop.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Pointers.h"
#include "analysis/values/Types.h"
#include "source/parse/Lowering.h"
#include "source/text/Suppression.h"

using namespace clang;

namespace unspill {
namespace {

struct ReadOnly {
  std::unordered_map<const VarDecl *, bool> byVariable;
};

bool isOnlyRead(const Unit &unit, const VarDecl *variable) {
  const auto [entry, isNew] = unit.memo<ReadOnly>().byVariable.try_emplace(variable, false);
  bool &known = entry->second;
  if (isNew)
    known = llvm::none_of(unit.uses(variable), [&](const DeclRefExpr *name) {
      return tableUseOf(unit, name).kind == Reach::Escape;
    });
  return known;
}

/// A variant of such a helper would have a second copy of the variable.
bool hasOwnState(const FunctionDecl &helper) {
  bool found = false;
  forEachVariable(helper.getBody(), [&](const VarDecl *variable) {
    found |= variable->isStaticLocal() && !variable->getType().isConstant(helper.getASTContext());
  });
  return found;
}

/// In C, a variant of such a helper would have no definition to link to.
bool owesDefinitionToPrototype(const FunctionDecl &helper) {
  return !helper.getASTContext().getLangOpts().CPlusPlus && helper.isInlined() &&
         helper.getStorageClass() == SC_None && helper.isInlineDefinitionExternallyVisible();
}

/// Whether another instantiation of the table's function could pass it to other code.
bool mayGoElsewhere(const Unit &unit, const VarDecl *table) {
  const auto *owner = dyn_cast<FunctionDecl>(ownerOf(table));
  return owner && owner->isTemplateInstantiation() &&
         llvm::any_of(unit.uses(table), [&](const DeclRefExpr *name) {
           const Reach use = reachOf(unit, name);
           return use.kind == Reach::Pass &&
                  llvm::any_of(use.whole->children(), [&](const Stmt *part) {
                    return findNode<Expr>(part, [&](const Expr *value) {
                      return value->getType()->isRecordType() && hasGenericType(unit, value);
                    });
                  });
         });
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
         (array->hasInit() || spaceOf(array) == Space::Constant) && isPlainData(array->getType()) &&
         !languageOf(array->getASTContext()).isHandle(array->getType()) &&
         !holdsPointer(holdsPointer, array->getType());
}

} // namespace

const FunctionDecl *rewritableHelper(const Unit &unit, const CallExpr *call) {
  const FunctionDecl *helper = definitionCalledBy(call);
  if (!helper || isKernel(*helper) || isa<CXXMethodDecl>(helper) || !helper->getIdentifier() ||
      helper->isTemplateInstantiation() || helper->isConstexpr() ||
      helper->hasAttr<OverloadableAttr>() || hasOwnState(*helper) ||
      owesDefinitionToPrototype(*helper) ||
      (helper->hasAttr<NoInlineAttr>() && !helper->isExternallyVisible()) ||
      !unit.isInText(helper->getLocation()) || !unit.isInText(call->getBeginLoc()) ||
      !unit.isWritten(helper->getLocation()) || !unit.isWritten(helper->getEndLoc()))
    return nullptr;
  // The variant goes right after the helper, so that must come before the call.
  return unit.offset(helper->getEndLoc()) < unit.offset(call->getBeginLoc()) ? helper : nullptr;
}

Reach tableUseOf(const Unit &unit, const DeclRefExpr *name) {
  Reach use = reachOf(unit, name);
  if (use.kind == Reach::Pass && !use.parameter)
    use.kind = Reach::Escape;
  // The address space of a pointer that a typedef hides cannot be changed.
  const bool isPassed = use.kind == Reach::Pass && use.parameter->getType()->isPointerType() &&
                        (!has(unit, Feature::SpacesInTypes) ||
                         (!use.parameter->getOriginalType()->getAs<TypedefType>() &&
                          rewritableHelper(unit, cast<CallExpr>(use.whole)))) &&
                        isOnlyRead(unit, use.parameter);
  if (use.kind == Reach::Pass && use.parameter->getType()->isRecordType())
    use.kind = Reach::Read;
  else if (!use.isStraight || (use.kind != Reach::Read && use.kind != Reach::Size && !isPassed))
    use.kind = Reach::Escape;
  return use;
}

bool wantsLocalCopy(const Unit &unit, const Reach &use) {
  if ((use.kind != Reach::Read && use.kind != Reach::Pass) ||
      isSuppressed(unit.text().str(), unit.offset(use.name->getExprLoc()), "stage-table"))
    return false;
  if (use.kind == Reach::Pass)
    return true;
  const Stmt *user = unit.user(use.whole);
  if (user && storesToLocal(unit, user) &&
      llvm::none_of(use.indices, [&](const Expr *index) { return readsMemory(unit, index); }))
    return false;
  return isa<ParmVarDecl>(variableNamedBy(use.name)) ||
         !llvm::all_of(use.indices,
                       [&](const Expr *index) { return followsCounters(unit, index); });
}

bool isReadOnlyTable(const Unit &unit, const VarDecl *variable) {
  if (!isPrivate(variable) || !hasPlainElements(variable) ||
      unit.namesTemplateParameter(variable->getSourceRange()) ||
      !unit.isInText(variable->getLocation()) || mayGoElsewhere(unit, variable))
    return false;

  // Clang folds more than the language calls constant.
  const Expr *list = variable->getInit();
  return list->isConstantInitializer(unit.ast(), /*ForRef=*/false) &&
         !findNode(list,
                   llvm::IsaPred<CallExpr, ExtVectorElementExpr, ArraySubscriptExpr, MemberExpr>) &&
         !findUnknownOption(unit, list) &&
         !findNode<DeclRefExpr>(
             list, [](const DeclRefExpr *name) { return isa<VarDecl>(name->getDecl()); }) &&
         isOnlyRead(unit, variable);
}

bool isConstantTable(const VarDecl *variable) {
  return spaceOf(variable) == Space::Constant && hasPlainElements(variable);
}

std::uint64_t bytesOf(const VarDecl *variable) {
  return variable->getASTContext().getTypeSizeInChars(variable->getType()).getQuantity();
}

} // namespace unspill
