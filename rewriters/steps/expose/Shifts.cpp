#include "steps/expose/Views.h"

#include "analysis/memory/Effects.h"
#include "analysis/memory/Elements.h"
#include "analysis/values/Types.h"
#include "language/Language.h"
#include "steps/emit/Declarators.h"

using namespace clang;

namespace unspill {
namespace {

constexpr std::int64_t ByteBits = 8;

bool isNumber(const ASTContext &ast, QualType type) {
  return type->isBuiltinType() && type->isArithmeticType() && !type->isBooleanType() &&
         bytesOf(ast, type) <= 8 && (type->isIntegerType() || bytesOf(ast, type) >= 4);
}

/// Moves numbers of one type, `part`, in and out of elements of another.
class Shifter {
public:
  Shifter(const Unit &unit, const View &view, QualType part, Expression first, Expression shift)
      : unit(unit), view(view), part(part), partBytes(bytesOf(unit.ast(), part)),
        elementBytes(bytesOf(unit.ast(), view.element)), first(std::move(first)),
        shift(std::move(shift)) {}

  /// The view's part number `index`.
  Expression read(std::int64_t index) const;
  void write(Sequence &sequence, std::int64_t index, const Expression &value) const;

private:
  QualType wordOf(std::int64_t bytes) const {
    return unit.ast().getIntTypeForBitwidth(bytes * ByteBits, false);
  }
  Expression as(QualType type, const Expression &value) const {
    return converted(nameOf(unit, type), value);
  }
  Expression bitsOf(QualType type, const Expression &value) const {
    if (type->isIntegerType())
      return type->isUnsignedIntegerType() ? value : as(wordOf(bytesOf(unit.ast(), type)), value);
    return languageOf(unit).reinterpret(
        bytesOf(unit.ast(), type) == 4 ? "unsigned" : "unsigned long long", value);
  }
  Expression fromBits(QualType type, const Expression &bits) const {
    return type->isIntegerType() ? as(type, bits)
                                 : languageOf(unit).reinterpret(nameOf(unit, type), bits);
  }
  Expression element(std::int64_t byte) const {
    return view.elementAt(plus(first, number(byte / elementBytes)));
  }
  Expression shiftOf(std::int64_t byte) const {
    return plus(shift, number(byte % elementBytes * ByteBits));
  }
  static Expression shifted(const Expression &value, BinaryOperatorKind op, const Expression &by) {
    return numberIn(by) == 0 ? value : binary(value, op, by);
  }

  const Unit &unit;
  const View &view;
  const QualType part;
  const std::int64_t partBytes, elementBytes;
  /// The element in which the view starts, and the bit there.
  const Expression first, shift;
};

Expression Shifter::read(std::int64_t index) const {
  const std::int64_t start = index * partBytes;
  if (unit.ast().hasSameUnqualifiedType(part, view.element))
    return element(start);
  if (partBytes <= elementBytes)
    return fromBits(part, shifted(bitsOf(view.element, element(start)), BO_Shr, shiftOf(start)));
  Expression bits;
  for (std::int64_t byte = 0; byte < partBytes; byte += elementBytes)
    bits = joined(bits, BO_Or,
                  shifted(as(wordOf(partBytes), bitsOf(view.element, element(start + byte))),
                          BO_Shl, number(byte * ByteBits)));
  return fromBits(part, bits);
}

void Shifter::write(Sequence &sequence, std::int64_t index, const Expression &value) const {
  const std::int64_t start = index * partBytes;
  if (unit.ast().hasSameUnqualifiedType(part, view.element))
    return sequence.add(binary(element(start), BO_Assign, value));
  const Expression bits = bitsOf(part, value);
  if (partBytes >= elementBytes) {
    for (std::int64_t byte = 0; byte < partBytes; byte += elementBytes)
      sequence.add(binary(element(start + byte), BO_Assign,
                          fromBits(view.element, shifted(bits, BO_Shr, number(byte * ByteBits)))));
    return;
  }
  const QualType word = wordOf(std::max<std::int64_t>(elementBytes, 4));
  const Expression mask =
      shifted(languageOf(unit).literal(
                  unit.ast().MakeIntValue(llvm::maxUIntN(partBytes * ByteBits), word), word),
              BO_Shl, shiftOf(start));
  const Expression kept = binary(bitsOf(view.element, element(start)), BO_And,
                                 {"~" + mask.as(Precedence::Unary), Precedence::Unary});
  sequence.add(
      binary(element(start), BO_Assign,
             fromBits(view.element,
                      binary(kept, BO_Or, shifted(as(word, bits), BO_Shl, shiftOf(start))))));
}

} // namespace

Outcome rewriteViewByShifts(Edits &edits, Prelude &prelude, const View &view) {
  const Unit &unit = edits.unit;
  const ASTContext &ast = unit.ast();
  const QualType type = view.lvalue->getType().getUnqualifiedType();
  // One of the library's vectors, such as float4, or a number.
  const RecordDecl *vector = type->getAsRecordDecl();
  const bool isVector = vector && isInLibrary(*vector) && !vector->field_empty() &&
                        identifierOf(*vector->field_begin()) == "x" &&
                        cast<CXXRecordDecl>(vector)->isAggregate();
  const QualType part = isVector ? vector->field_begin()->getType() : type;
  const std::int64_t viewBytes = bytesOf(ast, type), elementBytes = bytesOf(ast, view.element);
  const bool needsDevice = !ast.hasSameUnqualifiedType(part, view.element) &&
                           (part->isFloatingType() || view.element->isFloatingType());
  if (!isNumber(ast, part) || !isNumber(ast, view.element) || view.access.kind == Access::Address ||
      type.isVolatileQualified() || hasGenericType(unit, view.lvalue) ||
      (needsDevice && runsOnHost(edits.function)) ||
      ast.getTypeAlignInChars(view.lvalue->getType()).getQuantity() <
          std::min(viewBytes, elementBytes))
    return Refusal{unit.place(view.lvalue),
                   "its memory is used as '" + nameOf(unit, type) + "' here",
                   "convert whole elements instead of casting the pointer"};

  Sequence sequence(edits, prelude, nodeOf(view.access));
  Expression operand;
  if (auto refusal =
          view.access.writes() ? sequence.takeOperand(view.access, false, operand) : std::nullopt)
    return refusal;
  Expression offset = view.takeOffset();
  if (!numberIn(offset) && (!isPure(unit, view.lvalue) || view.access.writes()))
    offset = sequence.define("int", "at", offset);
  const std::int64_t units = elementBytes / view.unitBytes;
  const auto known = numberIn(offset);
  const Expression within = viewBytes >= elementBytes ? number(0)
                            : known                   ? number(*known % units)
                                                      : binary(offset, BO_Rem, number(units));
  const Shifter shifter(unit, view, part, over(offset, number(units)),
                        times(within, number(view.unitBytes * ByteBits)));

  const std::int64_t count = viewBytes / bytesOf(ast, part);
  SmallVector<Text, 4> parts;
  for (std::int64_t index = 0; index < count; ++index)
    parts.push_back(shifter.read(index).argument());
  const Text name = spell(unit, type);
  const Expression loaded =
      isVector ? languageOf(unit).vectorLiteral(name, parts) : shifter.read(0);
  const Text suffix = takeSuffix(edits, sequence, view.lvalue, view.access);
  if (!view.access.writes()) {
    sequence.finish(suffix.empty() ? loaded : Expression{loaded.as(Precedence::Primary) + suffix});
    return std::nullopt;
  }
  const bool overwrites = view.access.kind == Access::Write && suffix.empty();
  const Expression copy = sequence.define(name, "value", overwrites ? operand : loaded);
  const Expression result = overwrites
                                ? copy
                                : sequence.apply(view.access, {copy.text + suffix}, operand,
                                                 nameOf(unit, view.access.target->getType()));
  for (std::int64_t index = 0; index < count; ++index)
    shifter.write(
        sequence, index,
        isVector ? Expression{copy.text + languageOf(unit).swizzle(static_cast<unsigned>(index))}
                 : copy);
  sequence.finish(result);
  return std::nullopt;
}

} // namespace unspill
