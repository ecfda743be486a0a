#include "steps/expose/Views.h"

#include "analysis/memory/Elements.h"
#include "analysis/values/Constants.h"
#include "analysis/values/Types.h"

using namespace clang;

namespace unspill {
namespace {

unsigned lanesOf(QualType type) {
  const auto *vector = type->getAs<VectorType>();
  return vector ? vector->getNumElements() : 1;
}

} // namespace

Expression takeInt(Edits &edits, const Expr *expr) {
  expr = expr->IgnoreImpCasts();
  const Expression value = edits.take(expr);
  const bool isInt = nameOf(edits.unit, expr->getType()) == "int" ||
                     edits.unit.ast().isPromotableIntegerType(expr->getType());
  return isInt && !findUntypedOption(edits.unit, expr) ? value : converted("int", value);
}

Outcome rewriteView(Edits &edits, Prelude &prelude, const View &view) {
  const Unit &unit = edits.unit;
  const Language &language = languageOf(unit);
  const auto reinterpreted = [&](const std::string &to, const std::string &from,
                                 const Expression &value) {
    return to == from ? value : language.reinterpret(to, value);
  };
  const QualType type = view.lvalue->getType();
  const std::int64_t viewBytes = bytesOf(unit.ast(), type);
  const std::int64_t elementBytes = bytesOf(unit.ast(), view.element);
  const bool isNarrow = viewBytes < elementBytes;
  // The copy holds the bytes of one element or of one value of the view, whichever is wider.
  const std::int64_t ratio = isNarrow ? elementBytes / viewBytes : viewBytes / elementBytes;
  const std::string copyType = language.vectorOf(type, isNarrow ? ratio : 1);
  const std::string storedType = language.vectorOf(view.element, isNarrow ? 1 : ratio);
  if (copyType.empty() || storedType.empty() || (isNarrow && type->isVectorType()) ||
      view.access.kind == Access::Address || hasGenericType(unit, view.lvalue) ||
      unit.ast().getTypeAlignInChars(type).getQuantity() < std::min(viewBytes, elementBytes))
    return Refusal{unit.place(view.lvalue),
                   "its memory is used as '" + nameOf(unit, type) + "' here",
                   "convert whole elements with as_type instead of casting the pointer"};

  Sequence sequence(edits, prelude, nodeOf(view.access));
  Expression operand;
  if (auto refusal =
          view.access.writes() ? sequence.takeOperand(view.access, false, operand) : std::nullopt)
    return refusal;
  Expression offset = view.takeOffset();
  if (!numberIn(offset) && (!isPure(unit, view.lvalue) || view.access.writes()))
    offset = sequence.define("int", "at", offset);
  const Expression first = over(offset, number(elementBytes / view.unitBytes));
  const auto element = [&](std::int64_t i) { return view.elementAt(plus(first, number(i))); };
  const std::int64_t count = isNarrow ? 1 : ratio;

  SmallVector<Text, 4> parts;
  for (std::int64_t i = 0; i < count; ++i)
    parts.push_back(element(i).text);
  const Expression stored = count == 1 ? element(0) : language.vectorLiteral(storedType, parts);
  const Expression loaded = reinterpreted(copyType, storedType, stored);
  Text suffix;
  if (isNarrow) {
    const Expression position = over(offset, number(viewBytes / view.unitBytes));
    const auto known = numberIn(position);
    suffix = known ? Text(languageOf(unit).swizzle(static_cast<unsigned>(*known % ratio)))
                   : "[" + binary(position, BO_Rem, number(ratio)).text + "]";
  }
  suffix += takeSuffix(edits, sequence, view.lvalue, view.access);
  if (!view.access.writes()) {
    sequence.finish(suffix.empty() ? loaded : Expression{loaded.as(Precedence::Primary) + suffix});
    return std::nullopt;
  }

  const bool overwrites = view.access.kind == Access::Write && suffix.empty();
  const Expression copy =
      sequence.define(copyType, isNarrow ? "lanes" : "value", overwrites ? operand : loaded);
  if (isNarrow)
    view.noteVector(copy.text.str());
  const Expression result = overwrites
                                ? copy
                                : sequence.apply(view.access, {copy.text + suffix}, operand,
                                                 nameOf(unit, view.access.target->getType()));
  const Expression back = reinterpreted(storedType, copyType, copy);
  for (std::int64_t i = 0; i < count; ++i) {
    const unsigned width = lanesOf(view.element);
    const auto lanes = llvm::to_vector(llvm::seq<unsigned>(i * width, (i + 1) * width));
    sequence.add(
        binary(element(i), BO_Assign,
               count == 1 ? back : Expression{back.text + languageOf(unit).swizzle(lanes)}));
  }
  sequence.finish(result);
  return std::nullopt;
}

Outcome rewriteVectorTransfer(Edits &edits, Prelude &prelude, const CallExpr *call) {
  const Unit &unit = edits.unit;
  const unsigned lanes = builtinOf(call)->lanes;
  const bool stores = call->getType()->isVoidType();
  const Expr *pointer = call->getArg(stores + 1)->IgnoreImpCasts();
  const Expr *vector = stores ? call->getArg(0) : call;
  if (!isPure(unit, pointer) || hasGenericType(unit, pointer))
    return Refusal{
        unit.place(call),
        "this vector access has a side effect in its pointer, or a type that build options set"};
  Sequence sequence(edits, prelude, call);
  Expression value = stores ? edits.take(vector) : Expression{};
  const VarDecl *named = variableNamedBy(vector);
  if (stores && !(named && named->getType()->isVectorType() && isPlain(unit, named) &&
                  isPure(unit, call->getArg(1))))
    value = sequence.define(nameOf(unit, vector->getType()), "value", value);
  Expression offset = takeInt(edits, call->getArg(stores));
  if (!isPure(unit, call->getArg(stores)) || (stores && readsMemory(unit, call->getArg(stores))))
    offset = sequence.define("int", "at", offset);
  if (stores && readsMemory(unit, pointer))
    return Refusal{unit.place(pointer), "this pointer may change while the vector is stored"};
  const Text base = edits.take(pointer).as(Precedence::Primary);
  std::vector<Text> parts;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    parts.push_back(base + "[" + plus(times(offset, number(lanes)), number(lane)).text + "]");
    if (stores)
      sequence.add(
          binary({parts.back()}, BO_Assign, {value.text + languageOf(unit).swizzle(lane)}));
  }
  sequence.finish(stores ? Expression{}
                         : languageOf(unit).vectorLiteral(nameOf(unit, vector->getType()), parts));
  return std::nullopt;
}

} // namespace unspill
