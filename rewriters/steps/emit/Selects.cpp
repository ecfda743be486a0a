#include "steps/emit/Selects.h"

#include "analysis/memory/Elements.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"

using namespace clang;

namespace unspill {
namespace {

/// Up to this many values read best as a chain of equalities. More are told apart bit by bit: the
/// selects at one level share their test, and no compiler makes a jump table, on which work-items
/// would diverge.
constexpr std::int64_t LongestChain = 4;

class Selector {
public:
  using NameAt = llvm::function_ref<Text(ArrayRef<std::int64_t>)>;

  Selector(Edits &edits, Sequence &sequence, const Selection &selection, NameAt nameAt)
      : edits(edits), unit(edits.unit), sequence(sequence), selection(selection),
        access(selection.access), nameAt(nameAt) {}

  Outcome run();

private:
  using Leaf = llvm::function_ref<Expression(const Expression &)>;

  void evaluateIndices();
  Expression tree(SmallVector<Interval, 2> ranges, Leaf leaf) const;
  Expression read() const;
  /// Does `operation` to the one element that the indices pick.
  void onElement(Leaf operation);
  Outcome storeThroughBuiltin();

  Edits &edits;
  const Unit &unit;
  Sequence &sequence;
  const Selection &selection;
  const Access &access;
  NameAt nameAt;
  SmallVector<Expression, 2> indices;
  Text suffix;
  Text type;
};

void Selector::evaluateIndices() {
  for (const auto &[index, range] : llvm::zip(selection.indices, selection.ranges))
    indices.push_back(range.count() == 1 && isPure(unit, index)
                          ? Expression{}
                          : sequence.once(index, selection.name + "_at"));
  suffix = takeSuffix(edits, sequence, selection.picked, access);
}

Expression Selector::tree(SmallVector<Interval, 2> ranges, Leaf leaf) const {
  const auto *open = llvm::find_if(ranges, [](Interval range) { return range.count() > 1; });
  if (open == ranges.end())
    return leaf({nameAt(llvm::map_to_vector(ranges, std::mem_fn(&Interval::low))) + suffix});
  const size_t at = open - ranges.begin();
  const Interval whole = *open;
  const bool chains = selection.ranges[at].count() <= LongestChain;
  const std::int64_t bit = llvm::bit_floor(static_cast<std::uint64_t>(whole.low ^ whole.high));
  const std::int64_t middle = chains ? whole.low + 1 : whole.high / bit * bit;
  const Interval below{whole.low, middle - 1};
  const Interval above{middle, whole.high};
  ranges[at] = chains ? below : above;
  const Expression then = tree(ranges, leaf);
  ranges[at] = chains ? above : below;
  const Expression otherwise = tree(ranges, leaf);
  const Expression test =
      binary(indices[at], chains ? BO_EQ : BO_And, number(chains ? whole.low : bit));
  constexpr unsigned LongestLine = 72;
  if (then.text.size() + otherwise.text.size() < LongestLine)
    return conditional(test, then, otherwise);
  return {unit.style().under(test.text, lines({"? " + then.as(Precedence::LogicalOr),
                                               ": " + otherwise.as(Precedence::Conditional)})),
          Precedence::Conditional};
}

Expression Selector::read() const {
  return tree(selection.ranges, [](const Expression &element) { return element; });
}

void Selector::onElement(Leaf operation) {
  if (!sequence.isStatement())
    return sequence.add(tree(selection.ranges, operation));
  SmallVector<std::int64_t, 2> at =
      llvm::map_to_vector(selection.ranges, std::mem_fn(&Interval::low));
  for (bool done = false; !done;) {
    Expression test;
    for (size_t i = 0; i < at.size(); ++i)
      if (selection.ranges[i].count() > 1) {
        const Expression equal = binary(indices[i], BO_EQ, number(at[i]));
        test = test.text.empty() ? equal : binary(test, BO_LAnd, equal);
      }
    sequence.addStatement(join({test.text.empty() ? Text() : unit.style().header("if", test.text),
                                operation({nameAt(at) + suffix}).text + ";"},
                               " "));
    done = true;
    for (size_t i = at.size(); done && i-- > 0;) {
      done = at[i] == selection.ranges[i].high;
      at[i] = done ? selection.ranges[i].low : at[i] + 1;
    }
  }
}

Outcome Selector::storeThroughBuiltin() {
  const CallExpr *call = builtinStoringThrough(unit, access.operation);
  if (!call || !llvm::all_of(call->arguments(),
                             [&](const Expr *argument) { return isPure(unit, argument); }))
    return Refusal{unit.place(access.operation),
                   "the address of an element is taken at a run-time index",
                   "copy the element to a variable, and take the address of that"};
  evaluateIndices();
  const Expression stored = sequence.define(type, "stored", {});
  edits.replace(access.operation, {"&" + stored.text, Precedence::Unary});
  const Expression returned =
      sequence.define(nameOf(unit, call->getType()), "returned", edits.take(call));
  onElement([&](const Expression &element) { return binary(element, BO_Assign, stored); });
  sequence.finish(returned);
  return std::nullopt;
}

Outcome Selector::run() {
  const QualType targetType = access.target->getType();
  const bool isWhole = access.target == selection.picked;
  type = isWhole                                                     ? selection.type
         : hasGenericType(unit, access.target)                       ? Text()
         : targetType->isRecordType() || targetType->isPointerType() ? spell(unit, targetType)
                                                                     : nameOf(unit, targetType);
  if (access.kind == Access::Read) {
    evaluateIndices();
    // ?: promotes its arms.
    const bool narrows =
        !type.empty() && targetType->isIntegerType() &&
        (unit.ast().isPromotableIntegerType(targetType) || hasGenericType(unit, access.target));
    sequence.finish(narrows ? converted(type, read()) : read());
    return std::nullopt;
  }
  const auto *assignment = dyn_cast<BinaryOperator>(access.operation);
  const bool needsNoCopy =
      sequence.isStatement() && access.writes() &&
      (!assignment || variableNamedBy(assignment->getRHS()) ||
       isa<IntegerLiteral, FloatingLiteral>(assignment->getRHS()->IgnoreParenImpCasts()) ||
       (access.kind == Access::Update && !isContractible(assignment->getRHS()) &&
        !hasGenericType(unit, assignment->getRHS())));
  if (!needsNoCopy && type.empty())
    return Refusal{unit.place(selection.picked),
                   "the type of this element has no name that holds in every build",
                   "give it one with typedef"};
  if (access.kind == Access::Address)
    return storeThroughBuiltin();

  Expression operand;
  if (access.kind == Access::Write && !needsNoCopy) {
    operand = sequence.define(type, "value", edits.take(assignment->getRHS()));
  } else if (auto refusal = sequence.takeOperand(
                 access, needsNoCopy && access.kind == Access::Update, operand)) {
    return refusal;
  }
  evaluateIndices();
  Expression value = operand;
  if (needsNoCopy || access.kind == Access::Write) {
    onElement([&](const Expression &element) { return operationOn(access, element, operand); });
  } else {
    const Expression copy = sequence.define(type, "value", read());
    value = sequence.apply(access, copy, operand, type);
    onElement([&](const Expression &element) { return binary(element, BO_Assign, copy); });
  }
  sequence.finish(value);
  return std::nullopt;
}

} // namespace

const Expr *Selection::node(const Unit &unit) const {
  if (access.kind == Access::Address)
    if (const CallExpr *call = builtinStoringThrough(unit, access.operation))
      return call;
  return access.operation ? access.operation : access.target;
}

Outcome select(Edits &edits, Sequence &sequence, const Selection &selection,
               llvm::function_ref<Text(ArrayRef<std::int64_t>)> nameAt) {
  return Selector(edits, sequence, selection, nameAt).run();
}

} // namespace unspill
