#include "steps/group/Columns.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Tables.h"
#include "analysis/values/Constants.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/emit/Sequence.h"
#include "steps/group/GroupCode.h"
#include "steps/group/Specialize.h"

#include <deque>

using namespace clang;

namespace unspill {
namespace {

constexpr std::int64_t BankBytes = 4;

/// How many elements share a bank's word.
std::int64_t packingOf(const Unit &unit, const VarDecl *array) {
  const std::int64_t bytes = bytesOf(unit.ast(), unit.ast().getBaseElementType(array->getType()));
  return bytes > 0 && BankBytes % bytes == 0 && !hasGenericElements(unit, array) ? BankBytes / bytes
                                                                                 : 1;
}

const Stmt *topLevelStatementOf(const Unit &unit, const Stmt *node) {
  while (unit.parent(unit.parent(node)))
    node = unit.parent(node);
  return node;
}

std::string unsignedName(const Unit &unit) { return nameOf(unit, unit.ast().UnsignedIntTy); }

Text laneDeclaration(const Edits &edits, const std::string &lane) {
  const GroupSize required = requiredGroupSize(edits.unit, edits.function).fixed();
  return "const " + unsignedName(edits.unit) + " " + lane + " = " +
         linearLocalId(edits.unit, required).text + ";";
}

Refusal hasNoName(const Unit &unit, const VarDecl *array) {
  return {unit.place(array->getLocation()), "the type of its elements has no name",
          "give it one with typedef"};
}

class Column {
public:
  Column(Edits &edits, const VarDecl *array, const ColumnLayout &layout, const std::string &lane);

  Text at(ArrayRef<Expression> indices) const;
  Text declaration() const;
  const std::string &variable() const { return name; }
  /// The function that finds a packed element; empty if elements are not packed.
  Text packer() const;
  Text takeInitialization() const;
  Expression bytes() const;

  const VarDecl *array;

private:
  Edits &edits;
  const Unit &unit;
  const ColumnLayout &layout;
  const std::string &lane;
  const std::int64_t packing;
  const Text type;
  const std::vector<Expression> sizes;
  std::string name;
  std::string packerName;
};

Column::Column(Edits &edits, const VarDecl *array, const ColumnLayout &layout,
               const std::string &lane)
    : array(array), edits(edits), unit(edits.unit), layout(layout), lane(lane),
      packing(packingOf(unit, array)), type(elementTypeOf(unit, array)),
      sizes(sizesOf(unit, array)), name(edits.freshName(array->getNameAsString() + "_columns")) {
  if (packing > 1)
    packerName = edits.freshGlobalName(edits.function.getNameAsString() + "_" +
                                       array->getNameAsString() + "_slot");
}

Text Column::at(ArrayRef<Expression> indices) const {
  Text text = name;
  for (const Expression &index : indices.drop_back(packing > 1))
    text += "[" + index.text + "]";
  return text + "[" +
         (packing > 1 ? packerName + "(" + indices.back().argument() + ", " + lane + ")" : lane) +
         "]";
}

Text Column::declaration() const {
  const Expression fits = fitsColumn(unit, array, layout);
  Text declarator = name;
  for (const auto &[i, written] : llvm::enumerate(sizes)) {
    Expression size = fits.text.empty() ? written : conditional(fits, written, number(1));
    if (packing > 1 && i + 1 == sizes.size()) {
      const std::int64_t count = dimensionsOf(unit.ast(), array->getType()).back();
      if (!fits.text.empty() || count % packing != 0)
        size = binary(binary(binary(size, BO_Add, number(packing - 1)), BO_Div, number(packing)),
                      BO_Mul, number(packing));
      return localDeclaration(
          unit, type, declarator + "[" + binary(size, BO_Mul, number(layout.lanes)).text + "]",
          BankBytes);
    }
    declarator += "[" + size.text + "]";
  }
  // Even one row of larger elements may not fit.
  const Expression lanes = unit.ast().getBaseElementType(array->getType())->isRecordType() &&
                                   hasGenericElements(unit, array)
                               ? conditional(fits, number(layout.lanes), number(1))
                               : number(layout.lanes);
  return localDeclaration(unit, type, declarator + "[" + lanes.text + "]");
}

Text Column::packer() const {
  if (packing == 1)
    return {};
  const std::string per = std::to_string(packing);
  return lines({languageOf(unit).reword("// Where element i of a work-item's column is: " + per +
                                        " to a word, and all in one bank."),
                languageOf(unit).helperPrefix() +
                    llvm::formatv("{0} {1}({0} i, {0} lane)", unsignedName(unit), packerName).str(),
                unit.style().block({}, "return i / " + per + " * " +
                                           std::to_string(packing * layout.lanes) + " + lane * " +
                                           per + " + i % " + per + ";")})
      .meaning(Vouched);
}

Expression Column::bytes() const {
  Expression total{"sizeof(" + type + ")"};
  for (const Expression &size : sizes)
    total = binary(total, BO_Mul, size);
  return total;
}

Text Column::takeInitialization() const {
  if (!array->getInit())
    return {};
  const auto value = [&](const Text &text) { return assignable(unit, type, text); };
  const Text zero = value(zeroElementOf(unit, array));
  const std::vector<ElementValue> values = takeElementValues(edits, array);
  const bool isComplete = std::ssize(values) == elementCountOf(unit.ast(), array->getType()) &&
                          fitsColumn(unit, array, layout).text.empty();
  std::vector<Text> statements;
  if (!isComplete) {
    SmallVector<Expression, 2> counters;
    for (size_t i = 0; i < sizes.size(); ++i)
      counters.push_back({edits.freshName("element")});
    statements.push_back(
        overEveryElement(unit, counters, sizes, at(counters) + " = " + zero + ";"));
  }
  const auto dimensions = dimensionsOf(unit.ast(), array->getType());
  for (const ElementValue &given : values) {
    if (!isComplete && llvm::is_contained({"0", "0u", "0U", "0.0f"}, given.text.str()))
      continue;
    std::vector<Expression> indices;
    std::int64_t rest = given.position;
    for (const std::int64_t size : llvm::reverse(dimensions)) {
      indices.insert(indices.begin(), number(rest % size));
      rest /= size;
    }
    const Text store = at(indices) + " = " + value(given.text) + ";";
    // A compiler drops the values for which another build has no room.
    const bool mayLack = given.position > 0 && sizes.size() == 1 && !numberIn(sizes[0]) &&
                         !fixedValue(unit, writtenSizesOf(array)[0]);
    statements.push_back(
        mayLack ? unit.style().under(
                      unit.style().header("if", binary(sizes[0], BO_GT, indices[0]).text), store)
                : store);
  }
  return lines(statements);
}

bool isSubscripted(const Unit &unit, const DeclRefExpr *use) {
  const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(unit.user(use));
  const Access::Kind kind = subscript ? accessOf(unit, subscript).kind : Access::Address;
  return kind != Access::Address && subscript->getLHS()->IgnoreParenImpCasts() == use;
}

/// The parameter that the whole variable is passed to, if its helper can be rewritten.
const ParmVarDecl *parameterFor(const Unit &unit, const DeclRefExpr *use) {
  const Reach reach = reachOf(unit, use);
  return reach.kind == Reach::Pass && reach.parameter &&
                 reach.parameter->getType()->isPointerType() && unit.user(use) == reach.whole &&
                 rewritableHelper(unit, cast<CallExpr>(reach.whole))
             ? reach.parameter
             : nullptr;
}

bool takesColumns(const Unit &unit, const VarDecl *variable, QualType element,
                  llvm::DenseSet<const VarDecl *> &seen) {
  return !seen.insert(variable).second ||
         llvm::all_of(unit.uses(variable), [&](const DeclRefExpr *use) {
           const ParmVarDecl *parameter = parameterFor(unit, use);
           const QualType target = parameter ? parameter->getType()->getPointeeType() : QualType();
           return isSubscripted(unit, use) || (!target.isNull() && !target.isVolatileQualified() &&
                                               unit.ast().hasSameUnqualifiedType(target, element) &&
                                               unit.isWritten(parameter->getLocation()) &&
                                               takesColumns(unit, parameter, element, seen));
         });
}

/// Gives the helpers that the arrays are passed to a pointer to the rows, and the lane.
void passColumns(Edits &edits, const std::deque<Column> &columns, const ColumnLayout &layout,
                 const std::string &lane) {
  const Unit &unit = edits.unit;
  const auto columnOf = [&](const DeclRefExpr *name) {
    return std::ranges::find(columns, name->getDecl(), &Column::array);
  };
  const auto follows = [&](const DeclRefExpr *name, Variant &variant) {
    if (!variant.bound.empty())
      variant.extras.insert(0);
    return variant.bound.contains(dyn_cast<ParmVarDecl>(name->getDecl())) ||
           (columnOf(name) != columns.end() && parameterFor(unit, name));
  };
  const auto editBody = [&](const Variant &variant) {
    for (const DeclRefExpr *name : variant.mentions)
      if (columnOf(name) != columns.end())
        edits.replace(name, {columnOf(name)->variable()});
      else if (isSubscripted(unit, name))
        replaceToken(edits, cast<ArraySubscriptExpr>(unit.user(name))->getRBracketLoc(),
                     "][" + lane + "]");
  };
  const auto redeclare = [&](const ParmVarDecl *parameter) {
    TypeLoc type = parameter->getTypeSourceInfo()->getTypeLoc();
    while (type.getNextTypeLoc())
      type = type.getNextTypeLoc();
    const bool isSpelled = unit.isGeneric(type) && !type.getType()->isArrayType();
    const Text element = isSpelled ? unit.spellingOf(type.getSourceRange())
                                   : spell(unit, parameter->getType()->getPointeeType());
    edits.replace(unit.extent(parameter->getSourceRange()),
                  join({qualifierFor(unit, Space::Local), element}, " ") + " (*" +
                      refer(parameter) + ")[" + number(layout.lanes).text + "]");
  };
  specializeHelpers(edits, {"columns", follows, editBody, redeclare,
                            [&](size_t) { return Text(unsignedName(unit) + " " + lane); },
                            [&](size_t) { return Text(lane); }});
}

Outcome checkMovable(const Unit &unit, const VarDecl *array) {
  Pins pins;
  if (elementTypeOf(unit, array).empty())
    return hasNoName(unit, array);
  if (languageOf(unit).isHandle(array->getType()))
    return Refusal{unit.place(array->getLocation()), "its elements must be private"};
  if (!pinSizes(unit, array, pins) ||
      (!pins.empty() && array->getInit() && writtenSizesOf(array).size() > 1))
    return Refusal{unit.place(array->getLocation()),
                   "build options set its size in a way that no test can follow",
                   "size it with a plain macro"};
  return std::nullopt;
}

} // namespace

std::int64_t columnBytesOf(const Unit &unit, const VarDecl *array) {
  const std::int64_t last = dimensionsOf(unit.ast(), array->getType()).back();
  return bytesOf(unit.ast(), array->getType()) / std::max<std::int64_t>(last, 1) *
         llvm::alignTo(last, packingOf(unit, array));
}

Expression fitsColumn(const Unit &unit, const VarDecl *array, const ColumnLayout &layout) {
  Pins pins;
  pinSizes(unit, array, pins);
  const bool isTyped = hasGenericElements(unit, array);
  if (pins.empty() && !isTyped)
    return {};
  const std::int64_t packing = packingOf(unit, array);
  const std::int64_t elementBytes =
      bytesOf(unit.ast(), unit.ast().getBaseElementType(array->getType()));
  const auto planned = layout.mostBytes.find(unit.idOf(*array));
  std::int64_t limit =
      (planned == layout.mostBytes.end() ? columnBytesOf(unit, array) : planned->second) /
      (isTyped ? 1 : elementBytes);
  std::vector<Expression> factors = sizesOf(unit, array);
  if (packing > 1 && factors.size() > 1)
    factors.back() =
        binary(binary(binary(factors.back(), BO_Add, number(packing - 1)), BO_Div, number(packing)),
               BO_Mul, number(packing));
  limit -= limit % packing;
  Expression total =
      isTyped ? Expression{"sizeof(" + elementTypeOf(unit, array) + ")"} : factors.front();
  for (const Expression &factor : llvm::drop_begin(factors, !isTyped))
    total = binary(total, BO_Mul, factor);
  const Expression fits = binary(total, BO_LE, number(limit));
  // Another instantiation may have elements whose constructors would not run there.
  return isTyped && unit.ast().getLangOpts().CPlusPlus &&
                 unit.namesTemplateParameter(array->getSourceRange())
             ? binary(fits, BO_LAnd, {"__is_trivial(" + elementTypeOf(unit, array) + ")"})
             : fits;
}

bool canPassColumns(const Unit &unit, const VarDecl *array) {
  llvm::DenseSet<const VarDecl *> seen;
  return dimensionsOf(unit.ast(), array->getType()).size() == 1 && packingOf(unit, array) == 1 &&
         takesColumns(unit, array, unit.ast().getBaseElementType(array->getType()), seen) &&
         seen.size() > 1;
}

Outcome moveToColumns(Edits &edits, const ArrayGoal &goal, const ColumnLayout &layout) {
  const Unit &unit = edits.unit;
  const std::vector<const VarDecl *> arrays = goal.variablesIn(edits);
  if (arrays.empty())
    return std::nullopt;
  for (const VarDecl *array : arrays) {
    if (auto refusal = checkMovable(unit, array))
      return refusal;
    if (!unit.declaration(array)->isSingleDecl() || !unit.isStatement(unit.declaration(array)))
      return separateDeclarators(edits, unit.declaration(array));
  }

  if (llvm::any_of(arrays, [&](const VarDecl *array) { return canPassColumns(unit, array); }))
    for (const FunctionDecl *helper : functionsReachedBy(edits.function))
      edits.reserveNamesOf(*helper);
  const std::string lane = edits.freshName("lane");
  if (auto refusal = insertAtTop(edits, laneDeclaration(edits, lane)))
    return refusal;
  std::deque<Column> columns;
  Actions actions;
  std::vector<Text> packers;
  for (const VarDecl *array : arrays) {
    const Column &column = columns.emplace_back(edits, array, layout, lane);
    packers.push_back(column.packer());
    for (const DeclRefExpr *use : unit.uses(array)) {
      if (parameterFor(unit, use))
        continue;
      const auto access = elementAccessOf(unit, use);
      const auto *node =
          access ? access->element : cast<Expr>(unit.user(accessOf(unit, use).target));
      if (!access && accessOf(unit, use).target != use)
        return Refusal{unit.place(use), "the size of one of its rows is taken"};
      actions[node].push_back([&, access, node](Prelude &) {
        std::vector<Expression> indices;
        for (const Expr *index : access ? access->indices : decltype(access->indices)())
          indices.push_back(edits.take(index));
        edits.replace(node, access ? Expression{column.at(indices)} : column.bytes());
        return Outcome();
      });
    }
    const DeclStmt *declaration = unit.declaration(array);
    const Stmt *top = topLevelStatementOf(unit, declaration);
    if (top != declaration)
      edits.insertBefore(top, column.declaration());
    actions[declaration].push_back([&, isTop = top == declaration](Prelude &prelude) {
      const Range range = unit.extent(unit.declaration(column.array)->getSourceRange());
      prelude.replacement = lines({edits.commentsIn(range), isTop ? column.declaration() : Text(),
                                   column.takeInitialization()});
      return Outcome();
    });
  }
  if (const Text functions = join(packers, "\n\n"); !functions.empty())
    edits.insertAbove(&edits.function, functions);
  passColumns(edits, columns, layout, lane);
  return rewriteExpressions(edits, actions);
}

Outcome declareOverflow(Edits &edits, const VarDecl *array, std::int64_t rows,
                        const ColumnLayout &layout, const std::string &name,
                        const std::string &lane) {
  const Unit &unit = edits.unit;
  const Text type = elementTypeOf(unit, array);
  if (type.empty())
    return hasNoName(unit, array);
  if (hasGenericElements(unit, array))
    return Refusal{unit.place(array->getLocation()),
                   "build options can change the size of its elements"};
  if (auto refusal = insertAtTop(edits, laneDeclaration(edits, lane)))
    return refusal;
  const std::string declarator =
      name + "[" + std::to_string(rows) + "][" + std::to_string(layout.lanes) + "]";
  edits.insertBefore(topLevelStatementOf(unit, unit.declaration(array)),
                     "volatile " + localDeclaration(unit, type, declarator));
  return std::nullopt;
}

} // namespace unspill
