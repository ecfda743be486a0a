#include "steps/expose/PlainForms.h"

#include "analysis/memory/Effects.h"
#include "analysis/memory/Elements.h"
#include "analysis/memory/Reach.h"
#include "analysis/values/Constants.h"
#include "analysis/values/Types.h"
#include "language/Language.h"
#include "source/parse/Lowering.h"
#include "source/parse/Walk.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

Outcome rewriteStandardUse(Edits &edits, const DeclRefExpr *use, const Text &type,
                           const Expression &size) {
  const Unit &unit = edits.unit;
  const auto *member = dyn_cast<MemberExpr>(unit.user(use));
  const auto *call = dyn_cast_or_null<CallExpr>(member ? unit.parent(member) : unit.user(use));
  const StringRef name = member ? identifierOf(member->getMemberDecl()) : "";
  const auto *op = dyn_cast_or_null<CXXOperatorCallExpr>(call);
  const auto *declaration = dyn_cast<DeclStmt>(unit.user(use));
  // These read the same for a plain array.
  if ((op && op->getOperator() == OO_Subscript) || isa<UnaryExprOrTypeTraitExpr>(unit.user(use)) ||
      (declaration && isa<CXXForRangeStmt>(unit.parent(declaration))) || lambdaBehind(call))
    return std::nullopt;
  if (name == "size") {
    edits.replace(call, converted("size_t", size));
  } else if (name == "data") {
    edits.replace(call, {"&" + refer(use->getDecl()) + "[0]", Precedence::Unary});
  } else if (name == "fill" && unit.isStatement(call)) {
    const std::string value = edits.freshName("value");
    const Expression i{edits.freshName("element")};
    edits.replaceStatement(
        call, unit.style().block({}, lines({"const " + type + " " + value + " = " +
                                                edits.take(call->getArg(0)).argument() + ";",
                                            overEveryElement(unit, i, size,
                                                             refer(use->getDecl()) + "[" + i.text +
                                                                 "] = " + value + ";")})));
  } else {
    return Refusal{unit.place(use), "the std::array is used as a whole here",
                   "use only [], size, data, fill and range-for"};
  }
  return std::nullopt;
}

Outcome openStandardArray(Edits &edits, const VarDecl *array) {
  const Unit &unit = edits.unit;
  const DeclStmt *statement = unit.declaration(array);
  if (!statement->isSingleDecl() || !unit.isStatement(statement))
    return separateDeclarators(edits, statement);
  const TemplateArgumentList &arguments =
      cast<ClassTemplateSpecializationDecl>(array->getType()->getAsRecordDecl())->getTemplateArgs();
  const auto written = array->getTypeSourceInfo()
                           ->getTypeLoc()
                           .getUnqualifiedLoc()
                           .getAs<TemplateSpecializationTypeLoc>();
  const auto *list = dyn_cast_or_null<InitListExpr>(array->getInit());
  if ((!written && hasGenericType(unit, array)) || (array->getInit() && !list) ||
      !arguments[0].getAsType()->isScalarType())
    return Refusal{unit.place(array->getLocation()),
                   "this std::array cannot be written as a plain array"};
  const Text type = written ? unit.spellingOf(written.getArgLoc(0).getSourceRange())
                            : spell(unit, arguments[0].getAsType());
  const Expression size =
      written ? Expression{unit.spellingOf(written.getArgLoc(1).getSourceRange()),
                           precedenceInAnyBuild(unit, written.getArgLoc(1).getSourceExpression())}
              : number(arguments[1].getAsIntegral().getExtValue());
  for (const DeclRefExpr *use : llvm::reverse(unit.uses(array)))
    if (auto refusal = rewriteStandardUse(edits, use, type, size))
      return refusal;
  edits.replaceStatement(
      statement, (array->getType().isConstQualified() ? "const " : "") + type + " " +
                     nameToRedeclare(unit, array) + "[" + size.text + "]" +
                     (list ? " = " + takeInitializer(edits, list->getInit(0)) : Text()) + ";");
  return std::nullopt;
}

/// Whether the lvalue is one object throughout `region`, however often it is written there.
bool isSteady(const Unit &unit, const Expr *lvalue, const Stmt *region) {
  lvalue = lvalue->IgnoreParenImpCasts();
  const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
  if (const auto *member = dyn_cast<MemberExpr>(lvalue))
    return !member->isArrow() && isSteady(unit, member->getBase(), region);
  if (!subscript)
    return isa<DeclRefExpr>(lvalue);
  const auto changes = [&](const DeclRefExpr *name) {
    const VarDecl *variable = variableNamedBy(name);
    return variable && isPrivate(variable) && !writesIn(unit, variable, region).empty();
  };
  return aggregateOf(subscript) && isSteady(unit, aggregateOf(subscript), region) &&
         isPure(unit, subscript->getIdx()) && !readsMemory(unit, subscript->getIdx()) &&
         !findNode<DeclRefExpr>(subscript->getIdx(), changes);
}

Outcome openRangeFor(Edits &edits, const CXXForRangeStmt *loop) {
  const Unit &unit = edits.unit;
  const Expr *range = loop->getRangeInit()->IgnoreParenImpCasts();
  const auto *member = dyn_cast<MemberExpr>(range);
  const VarDecl *variable = variableHolding(range);
  if (loop->getInit() || !isSteady(unit, range, loop) || !variable)
    return Refusal{unit.place(range), "what this loop goes through cannot be followed"};
  const std::vector<Expression> sizes = sizesOf(unit, variable);
  const size_t depth = sizes.size() - dimensionsOf(unit.ast(), range->getType()).size();
  const Expression array = edits.copy(range);
  const Expression size =
      member || depth >= sizes.size()
          ? Expression{"(int)(sizeof(" + array.text + ") / sizeof(" + array.text + "[0]))",
                       Precedence::Unary}
          : sizes[depth];
  const VarDecl *element = loop->getLoopVariable();
  const auto declared = edits.locate({element->getBeginLoc(), element->getLocation()});
  if (!declared)
    return std::nullopt;
  const Expression i{edits.freshName(element->getNameAsString() + "_at")};
  const Style &style = unit.style();
  edits.replaceStatement(
      loop, style.block(style.header("for", "int " + i.text + " = 0; " +
                                                binary(i, BO_LT, size).text + "; " + i.text + "++"),
                        lines({edits.take(*declared) + " = " + array.text + "[" + i.text + "];",
                               edits.takeBody(loop->getBody())})));
  return std::nullopt;
}

Outcome dropReference(Edits &edits, const VarDecl *reference) {
  const Unit &unit = edits.unit;
  const DeclStmt *statement = unit.declaration(reference);
  if (!statement->isSingleDecl() || !unit.isStatement(statement))
    return separateDeclarators(edits, statement);
  const Expr *target = reference->getInit()->IgnoreImpCasts();
  const ArrayRef<const DeclRefExpr *> uses = unit.uses(reference);
  const auto isHidden = [&](const DeclRefExpr *use) { return isInOpaqueCall(unit, use); };
  if (reference->getInitStyle() != VarDecl::CInit || llvm::any_of(uses, isHidden) ||
      !unit.ast().hasSameUnqualifiedType(target->getType(),
                                         reference->getType().getNonReferenceType()))
    return Refusal{unit.place(reference->getLocation()),
                   quote(reference) + " refers to it, and cannot be followed"};
  if (isSteady(unit, target, unit.parent(statement))) {
    for (const DeclRefExpr *use : uses)
      edits.replace(use, edits.copy(target));
    edits.removeStatement(statement);
    return std::nullopt;
  }
  for (const DeclRefExpr *use : uses)
    edits.replace(use, {"*" + refer(reference), Precedence::Unary});
  edits.replaceStatement(statement, "auto *" + nameToRedeclare(unit, reference) + " = &" +
                                        edits.take(target).as(Precedence::Unary) + ";");
  return std::nullopt;
}

/// `bytes` over the size of `element`, where that leaves nothing over in any build.
std::optional<Expression> countOf(Edits &edits, const Expr *bytes, QualType element) {
  const Unit &unit = edits.unit;
  bytes = bytes->IgnoreParenImpCasts();
  const std::int64_t each = bytesOf(unit.ast(), element);
  if (const auto value = fixedValue(unit, bytes))
    return *value % each == 0 ? std::optional(number(*value / each)) : std::nullopt;
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(bytes)) {
    const VarDecl *array =
        size->isArgumentType() ? nullptr : variableNamedBy(size->getArgumentExpr());
    if (!unit.ast().hasSameUnqualifiedType(unit.ast().getBaseElementType(size->getTypeOfArgument()),
                                           element) ||
        (array ? sizesOf(unit, array).size() : 0) !=
            dimensionsOf(unit.ast(), size->getTypeOfArgument()).size())
      return std::nullopt;
    Expression count = number(1);
    for (const Expression &dimension : array ? sizesOf(unit, array) : std::vector<Expression>())
      count = times(count, dimension);
    return count;
  }
  const auto *product = dyn_cast<BinaryOperator>(bytes);
  if (product && product->getOpcode() == BO_Mul)
    for (const auto [size, factor] : {std::pair(product->getLHS(), product->getRHS()),
                                      std::pair(product->getRHS(), product->getLHS())})
      if (const auto count = countOf(edits, size, element))
        return times(converted("int", edits.copy(factor)), *count);
  return each == 1 ? std::optional(converted("int", edits.copy(bytes))) : std::nullopt;
}

Outcome openBulkOperation(Edits &edits, const CallExpr *call) {
  const Unit &unit = edits.unit;
  const ASTContext &ast = unit.ast();
  const bool copies = call->getArg(1)->getType()->isPointerType();
  const auto pointerAt = [&](unsigned index) { return call->getArg(index)->IgnoreParenImpCasts(); };
  const auto elementOf = [&](const Expr *pointer) {
    const QualType type = pointer->getType();
    return ast.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type)
        .getUnqualifiedType();
  };
  const QualType element = elementOf(pointerAt(0));
  const bool isSimple = unit.isStatement(call) && !element->isVoidType() && !holdsArray(element) &&
                        llvm::all_of(call->arguments(), [&](const Expr *argument) {
                          return isPure(unit, argument) && !readsMemory(unit, argument);
                        });
  const auto count = isSimple ? countOf(edits, call->getArg(2), element) : std::nullopt;
  const auto byte = copies ? std::nullopt : fixedValue(unit, call->getArg(1));
  const bool isGeneric =
      hasGenericType(unit, pointerAt(0)) || (copies && hasGenericType(unit, pointerAt(1)));
  const bool fits = copies ? ast.hasSameType(elementOf(pointerAt(1)), element)
                           : (byte == 0 && element->isArithmeticType()) ||
                                 (byte && element->isIntegerType() && !element->isBooleanType() &&
                                  !element->isEnumeralType() && !isGeneric);
  // In a template, only the size of the array itself is known to be whole elements.
  if (!count || !fits || (isGeneric && (copies || !isa<UnaryExprOrTypeTraitExpr>(pointerAt(2)))))
    return Refusal{unit.place(call), "this does not plainly set whole elements",
                   "set them in a loop"};

  const Expression i{edits.freshName("element")};
  const auto at = [&](unsigned index) {
    const Expr *pointer = pointerAt(index);
    const QualType target = pointer->getType()->isArrayType()
                                ? ast.getAsArrayType(pointer->getType())->getElementType()
                                : pointer->getType()->getPointeeType();
    const Expression start = edits.take(pointer);
    return (target->isArrayType()
                ? converted((index ? "const " : "") + spell(unit, element) + " *", start)
                : start)
               .as(Precedence::Primary) +
           "[" + i.text + "]";
  };
  const Text value =
      copies ? at(1)
      : byte == 0
          ? Text("0")
          : languageOf(unit)
                .literal(llvm::APSInt(llvm::APInt::getSplat(ast.getTypeSize(element),
                                                            llvm::APInt(8, *byte & UINT8_MAX)),
                                      element->isUnsignedIntegerType()),
                         element)
                .text;
  edits.replaceStatement(call, overEveryElement(unit, i, *count, at(0) + " = " + value + ";"));
  return std::nullopt;
}

} // namespace

Outcome writePlainly(Edits &edits, const VarDecl *variable) {
  const Unit &unit = edits.unit;
  const Stmt *body = edits.function.getBody();
  if (!unit.ast().getLangOpts().CPlusPlus)
    return std::nullopt;
  for (const DeclRefExpr *use : unit.uses(variable))
    if (const auto *closure = dyn_cast<CallExpr>(unit.parent(use)); lambdaBehind(closure))
      if (const auto *statement = dyn_cast<DeclStmt>(unit.user(closure));
          statement && statement->isSingleDecl() && unit.isStatement(statement) &&
          unit.uses(cast<VarDecl>(statement->getSingleDecl())).empty()) {
        edits.removeStatement(statement);
        return std::nullopt;
      }
  if (isStandardArray(variable->getType()))
    return openStandardArray(edits, variable);
  // No loop around the array can be unrolled while one of these is left, whatever it goes through.
  if (const auto *loop = findNode<CXXForRangeStmt>(body, [](const CXXForRangeStmt *one) {
        return one->getRangeInit()->getType()->isConstantArrayType();
      }))
    return openRangeFor(edits, loop);
  const Aliases aliases(unit, variable);
  if (!aliases.references.empty())
    return dropReference(edits, aliases.references.front());
  const auto *call = findNode<CallExpr>(body, [&](const CallExpr *one) {
    return isBulkOperation(one) && llvm::any_of(one->arguments(), [&](const Expr *argument) {
             return aliases.leadsInto(argument);
           });
  });
  return call ? openBulkOperation(edits, call) : std::nullopt;
}

} // namespace unspill
