#include "steps/emit/SplitArrays.h"

#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/emit/Selects.h"

#include <deque>

using namespace clang;

namespace unspill {
namespace {

using Position = ArrayRef<std::int64_t>;

Selection selectionOf(const Unit &unit, const ElementAccess &access) {
  Selection selection{access.element,
                      access.access,
                      access.indices,
                      {},
                      elementTypeOf(unit, access.array),
                      access.array->getNameAsString()};
  for (const auto &[index, size] :
       llvm::zip(access.indices, dimensionsOf(unit.ast(), access.array->getType())))
    selection.ranges.push_back(possibleValuesOf(unit, index, size));
  return selection;
}

/// One array and the names of its elements.
class Scalars {
public:
  Scalars(Edits &edits, const VarDecl *array, Overflow overflow,
          llvm::StringMap<std::string> &prefixes);

  /// The position of an access whose indices are all constant.
  std::optional<std::int64_t> positionOf(const ElementAccess &access) const;
  std::int64_t flatten(Position position) const;
  Text nameAt(std::int64_t position) const;
  void markUsed(const ElementAccess &access);
  void declare(const Declaration &declaration, Prelude &prelude, std::vector<Text> &stores) const;

  const VarDecl *array;
  std::int64_t count;
  std::vector<bool> used;

private:
  std::string variableAt(std::int64_t position) const;

  Edits &edits;
  const Unit &unit;
  Overflow overflow;
  SmallVector<std::int64_t, 2> dimensions;
  std::string prefix;
  /// Such scalars start at zero: PoCL miscompiles selects between a value and an undefined one.
  bool isWrittenAtRunTime = false;
};

Scalars::Scalars(Edits &edits, const VarDecl *array, Overflow overflow,
                 llvm::StringMap<std::string> &prefixes)
    : array(array), count(elementCountOf(edits.unit.ast(), array->getType())), used(count),
      edits(edits), unit(edits.unit), overflow(overflow),
      dimensions(dimensionsOf(unit.ast(), array->getType())) {
  // Copies of one declaration get the same names, as they had the same name.
  std::string &shared =
      prefixes[array->getName().str() + "/" + std::to_string(originOf(unit, array))];
  prefix = shared.empty() ? array->getNameAsString() : shared;
  if (!shared.empty())
    return;
  const auto positions = llvm::seq<std::int64_t>(count);
  for (unsigned attempt = 2;
       llvm::any_of(positions, [&](std::int64_t at) { return !edits.isFree(variableAt(at)); });
       ++attempt)
    prefix = array->getNameAsString() + std::to_string(attempt);
  for (const std::int64_t at : positions)
    edits.claim(variableAt(at));
  shared = prefix;
}

std::string Scalars::variableAt(std::int64_t position) const {
  std::string suffix;
  for (const std::int64_t size : llvm::reverse(dimensions)) {
    suffix = "_" + std::to_string(position % size) + suffix;
    position /= size;
  }
  return prefix + suffix;
}

Text Scalars::nameAt(std::int64_t position) const {
  const Text elsewhere = overflow ? overflow(position) : Text();
  return elsewhere.empty() ? variableAt(position) : elsewhere;
}

std::int64_t Scalars::flatten(Position position) const {
  std::int64_t flat = 0;
  for (const auto &[index, size] : llvm::zip(position, dimensions))
    flat = flat * size + index;
  return flat;
}

std::optional<std::int64_t> Scalars::positionOf(const ElementAccess &access) const {
  if (access.access.kind == Access::Unevaluated)
    return 0;
  SmallVector<std::int64_t, 2> position;
  for (const Expr *index : access.indices) {
    const auto value = fixedValue(unit, index);
    if (!value)
      return std::nullopt;
    position.push_back(std::clamp<std::int64_t>(*value, -count, count));
  }
  return flatten(position);
}

void Scalars::markUsed(const ElementAccess &access) {
  if (const auto position = positionOf(access)) {
    used[std::clamp<std::int64_t>(*position, 0, count - 1)] = true;
    return;
  }
  isWrittenAtRunTime |= access.access.kind != Access::Read;
  const auto ranges = selectionOf(unit, access).ranges;
  std::fill(used.begin() + flatten(llvm::map_to_vector(ranges, std::mem_fn(&Interval::low))),
            used.begin() + flatten(llvm::map_to_vector(ranges, std::mem_fn(&Interval::high))) + 1,
            true);
}

void Scalars::declare(const Declaration &declaration, Prelude &prelude,
                      std::vector<Text> &stores) const {
  const Declarator &declarator = declaration.of(array);
  const QualType element = unit.ast().getBaseElementType(array->getType());
  const Text zero = zeroElementOf(unit, array);
  const Text stars = element->isPointerType()
                         ? edits.copy({declarator.range.begin, declarator.name.begin})
                         : Text();
  prelude.code.push_back(edits.commentsIn(declarator.range));
  const std::vector<ElementValue> values = takeElementValues(edits, array);
  auto value = values.begin();
  std::vector<Text> items;
  for (std::int64_t at = 0; at < count; ++at) {
    const bool isGiven = value != values.end() && value->position == at;
    const Text initial = isGiven                                  ? value->text
                         : array->getInit() || isWrittenAtRunTime ? zero
                                                                  : Text();
    const bool isNeeded = used[at] || edits.keepsUnused || (isGiven && !value->isPure);
    value += isGiven;
    if (!isNeeded && !(items.empty() && at + 1 == count))
      continue;
    if (const Text name = nameAt(at); name.str() == variableAt(at))
      items.push_back(stars + join({name, initial}, " = "));
    else if (!initial.empty())
      stores.push_back(name + " = " + initial + ";");
  }
  // The first line also holds the specifiers.
  const Text margin =
      std::string(std::min(declarator.range.begin - declaration.specifiers.begin, 32U), ' ');
  const Text list = unit.style().wrap(margin, items, ", ");
  edits.replace(declarator.range, list.slice({margin.size(), list.size()}));
  if (hasDimensionsInTypedef(array))
    edits.replace(declaration.specifiers,
                  (element.isConstQualified() ? "const " : "") + elementTypeOf(unit, array));
}

/// An element that does not exist may stand only where it may never be evaluated.
Outcome checkInRange(const Unit &unit, const ElementAccess &access, std::int64_t position,
                     std::int64_t count) {
  const Stmt *scope = unit.parent(unit.declaration(access.array));
  if ((position >= 0 && position < count) || !isUnconditionalIn(unit, access.element, scope) ||
      findNode(scope, llvm::IsaPred<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt>))
    return std::nullopt;
  return Refusal{unit.place(access.element), "element " + std::to_string(position) +
                                                 " is accessed, and there are only " +
                                                 std::to_string(count)};
}

} // namespace

Outcome separateArrays(Edits &edits, const ArrayGoal &goal) {
  llvm::SmallPtrSet<const DeclStmt *, 4> seen;
  for (const VarDecl *array : goal.variablesIn(edits))
    if (const DeclStmt *statement = edits.unit.declaration(array);
        array->getType()->isArrayType() && !statement->isSingleDecl() &&
        edits.unit.isStatement(statement) &&
        llvm::all_of(statement->decls(), llvm::IsaPred<VarDecl>) && seen.insert(statement).second)
      if (auto refusal = separateDeclarators(edits, statement))
        return refusal;
  return std::nullopt;
}

Outcome splitArrays(Edits &edits, ArrayGoal &goal, Overflow overflow) {
  const Unit &unit = edits.unit;
  std::deque<Scalars> arrays;
  llvm::StringMap<std::string> prefixes;
  Actions actions;
  for (const VarDecl *array : goal.variablesIn(edits)) {
    if (!array->getType()->isArrayType())
      continue;
    if (auto refusal = goal.relyOnSizes(unit, unit.declaration(array), array))
      return refusal;
    Scalars &scalars = arrays.emplace_back(edits, array, overflow, prefixes);
    for (const DeclRefExpr *use : unit.uses(array)) {
      const auto access = elementAccessOf(unit, use);
      if (!access) {
        // exposeUses has left only the operand of a sizeof: the array or one of its rows.
        const auto *size = cast<UnaryExprOrTypeTraitExpr>(unit.user(accessOf(unit, use).target));
        scalars.used[0] = true;
        actions[size].push_back([&, size](Prelude &) {
          const Expression elements = number(elementCountOf(unit.ast(), size->getTypeOfArgument()));
          edits.replace(size, binary(elements, BO_Mul, {"sizeof(" + scalars.nameAt(0) + ")"}));
          return Outcome();
        });
        continue;
      }
      scalars.markUsed(*access);
      if (const auto position = scalars.positionOf(*access)) {
        if (auto refusal = checkInRange(unit, *access, *position, scalars.count))
          return refusal;
        actions[access->element].push_back(
            [&, element = access->element, at = *position](Prelude &) {
              edits.replace(element,
                            {scalars.nameAt(std::clamp<std::int64_t>(at, 0, scalars.count - 1))});
              return Outcome();
            });
        continue;
      }
      const Selection selection = selectionOf(unit, *access);
      actions[selection.node(unit)].push_back([&, selection](Prelude &prelude) {
        Sequence sequence(edits, prelude, selection.node(unit));
        return select(edits, sequence, selection,
                      [&](Position at) { return scalars.nameAt(scalars.flatten(at)); });
      });
    }
    const DeclStmt *statement = unit.declaration(array);
    actions[statement].push_back([&, statement](Prelude &prelude) {
      std::vector<Text> stores;
      if (const auto declaration = takeApart(edits, statement))
        scalars.declare(*declaration, prelude, stores);
      llvm::erase_if(prelude.code, std::mem_fn(&Text::empty));
      if (!stores.empty())
        edits.insertAfter(statement, lines(stores));
      return Outcome();
    });
  }
  return rewriteExpressions(edits, actions);
}

Outcome selectElements(Edits &edits, ArrayGoal &goal) {
  const Unit &unit = edits.unit;
  const Unrolling &unrolling = goal.unrollingIn(unit, edits.function);
  if (unrolling.refusal())
    return unrolling.refusal();
  llvm::DenseMap<const Stmt *, std::pair<Selection, const VarDecl *>> selections;
  for (const VarDecl *array : goal.variablesIn(edits))
    for (const ElementAccess &access : elementAccessesOf(unit, array)) {
      if (llvm::all_of(access.indices,
                       [&](const Expr *index) { return unrolling.isResolved(index); }))
        continue;
      if (auto refusal = goal.relyOnSizes(unit, unit.declaration(array), array))
        return refusal;
      const Selection selection = selectionOf(unit, access);
      selections.try_emplace(selection.node(unit), selection, array);
    }
  return rewriteExpressions(edits, [&](const Stmt *node, Prelude &prelude) -> Outcome {
    const auto found = selections.find(node);
    if (found == selections.end())
      return std::nullopt;
    Sequence sequence(edits, prelude, cast<Expr>(node));
    return select(edits, sequence, found->second.first, [&](Position position) {
      Text name = refer(found->second.second);
      for (const std::int64_t index : position)
        name += "[" + std::to_string(index) + "]";
      return name;
    });
  });
}

} // namespace unspill
