#include "steps/emit/Initializers.h"

#include "analysis/memory/Elements.h"
#include "analysis/values/Constants.h"
#include "analysis/values/Types.h"
#include "source/parse/Lowering.h"

using namespace clang;

namespace unspill {
namespace {

Text character(std::uint32_t code, bool isWide) {
  if (isWide)
    return std::to_string(code);
  const char c = static_cast<char>(code);
  if (!llvm::isPrint(c))
    return std::to_string(static_cast<signed char>(c));
  return std::string("'") + (c == '\'' || c == '\\' ? "\\" : "") + c + "'";
}

void collect(Edits &edits, const Expr *initializer, QualType type, std::int64_t first,
             std::vector<ElementValue> &values) {
  const ASTContext &ast = edits.unit.ast();
  if (!initializer || isa<ImplicitValueInitExpr>(initializer))
    return;
  const ConstantArrayType *array = ast.getAsConstantArrayType(type);
  if (!array) {
    values.push_back({first, takeInitializer(edits, initializer), isPure(edits.unit, initializer)});
    return;
  }
  const auto *list = dyn_cast<InitListExpr>(initializer);
  const Expr *bare =
      (list && list->isStringLiteralInit() ? list->getInit(0) : initializer)->IgnoreParenImpCasts();
  if (const auto *string = dyn_cast<StringLiteral>(bare)) {
    for (unsigned i = 0; i < std::min<std::uint64_t>(string->getLength(), array->getZExtSize());
         ++i)
      values.push_back(
          {first + i, character(string->getCodeUnit(i), string->getCharByteWidth() > 1), true});
    return;
  }
  const std::int64_t stride = elementCountOf(ast, array->getElementType());
  for (unsigned i = 0; list && i < list->getNumInits(); ++i)
    collect(edits, list->getInit(i), array->getElementType(), first + i * stride, values);
}

} // namespace

Outcome checkFixedLayout(const Unit &unit, const VarDecl *variable) {
  if (variable->getType()->isArrayType() && !isPlainData(variable->getType()))
    return Refusal{unit.place(variable->getLocation()),
                   "its elements have constructors or destructors that do work"};
  if (variable->getType()->isArrayType() && variable->getInit() &&
      !isa<InitListExpr, StringLiteral>(variable->getInit()->IgnoreParenImpCasts()) &&
      unit.ast().getLangOpts().CPlusPlus)
    return Refusal{unit.place(variable->getInit()), "this initialiser cannot be taken apart"};
  if (const Expr *part = findOptionalLayout(unit, variable))
    return Refusal{unit.place(part), "build options can change which elements this initialises",
                   "assign these elements in statements"};
  if (const auto *update = findNode<DesignatedInitUpdateExpr>(variable->getInit()))
    return Refusal{unit.place(update), "a later designator overrides a part of this value",
                   "assign that part in a statement"};
  return std::nullopt;
}

std::vector<ElementValue> takeElementValues(Edits &edits, const VarDecl *array) {
  std::vector<ElementValue> values;
  collect(edits, array->getInit(), array->getType(), 0, values);
  return values;
}

Text assignable(const Unit &unit, const Text &type, const Text &initializer) {
  const bool needsType = initializer.str().starts_with("{") && !unit.ast().getLangOpts().CPlusPlus;
  return needsType ? "(" + type + ")" + initializer : initializer;
}

Text zeroInitializer(const Unit &unit, QualType type) {
  if (unit.ast().getLangOpts().CPlusPlus && !type->isBuiltinType())
    return "{}";
  if (const ArrayType *array = type->getAsArrayTypeUnsafe())
    return "{" + zeroInitializer(unit, array->getElementType()) + "}";
  if (const RecordDecl *record = type->getAsRecordDecl();
      record && record->isUnion() && !record->field_empty()) {
    const FieldDecl *widest = *std::ranges::max_element(
        record->field_begin(), record->field_end(), {}, [&](const FieldDecl *field) {
          return field->isBitField() ? field->getBitWidthValue()
                                     : unit.ast().getTypeSize(field->getType());
        });
    if (widest != *record->field_begin() && widest->getIdentifier())
      return "{." + Text(widest->getName()) + " = " + zeroInitializer(unit, widest->getType()) +
             "}";
  }
  if (const RecordDecl *record = type->getAsRecordDecl())
    return "{" +
           (record->field_empty() ? Text()
                                  : zeroInitializer(unit, record->field_begin()->getType())) +
           "}";
  return type->isVectorType() ? languageOf(unit).vectorLiteral(nameOf(unit, type), Text("0")).text
         : nameOf(unit, type) == "float" ? "0.0f"
                                         : "0";
}

Text zeroElementOf(const Unit &unit, const VarDecl *array) {
  const QualType element = unit.ast().getBaseElementType(array->getType());
  if (hasGenericType(unit, array) && unit.ast().getLangOpts().CPlusPlus)
    return "{}";
  return hasGenericType(unit, array) && !element->isRecordType() ? "0"
                                                                 : zeroInitializer(unit, element);
}

Text takeInitializer(Edits &edits, const Expr *initializer) {
  const Unit &unit = edits.unit;
  if (const auto *inClass = dyn_cast<CXXDefaultInitExpr>(initializer))
    return unit.spellingOf(inClass->getExpr()->getSourceRange());
  const auto *construction = dyn_cast<CXXConstructExpr>(initializer);
  if (isa<ImplicitValueInitExpr>(initializer) || (construction && construction->getNumArgs() == 0 &&
                                                  !isa<CXXTemporaryObjectExpr>(construction)))
    return zeroInitializer(unit, initializer->getType());
  const auto *list = dyn_cast<InitListExpr>(initializer);
  if (!list)
    return edits.take(initializer).argument();
  std::vector<Text> parts;
  for (const Expr *part : list->inits())
    parts.push_back(takeInitializer(edits, part));
  const QualType type = list->getType();
  if (parts.empty())
    return zeroInitializer(unit, type);
  if (type->isVectorType())
    return languageOf(unit).vectorLiteral(nameOf(unit, type), parts).text;
  if (type->isScalarType())
    return parts.front();
  const FieldDecl *member = list->getInitializedFieldInUnion();
  return "{" + Text(member ? "." + member->getNameAsString() + " = " : "") + join(parts, ", ") +
         "}";
}

} // namespace unspill
