#include "rules/arrays/LocalizeArray.h"

#include "rules/arrays/ScalarizeArray.h"
#include "analysis/memory/Kernel.h"
#include "analysis/cost/Registers.h"
#include "steps/group/Columns.h"
#include "steps/expose/ExposeUses.h"
#include "steps/group/GroupCode.h"
#include "steps/emit/Guard.h"
#include "steps/group/RequireGroupSize.h"
#include "steps/emit/Tidy.h"

using namespace clang;

namespace unspill {
namespace {

constexpr unsigned Banks = 32;
/// A fast path for groups smaller than this would hardly ever be taken.
constexpr unsigned FewestGuessedLanes = 64;

/// Makes sure that no group is larger than the layout, and that `fits` holds: by the attribute
/// where that is allowed, and otherwise by a guard.
Outcome boundGroup(Transaction &transaction, const ArrayGoal &goal, const ColumnRoom &room,
                   ColumnLayout &layout, llvm::function_ref<Expression(Edits &)> fits) {
  if (room.fixed &&
      !transaction.step([&](Edits &edits) { return requireGroupSize(edits, *room.fixed); }))
    layout.required = room.fixed;
  Outcome refusal = transaction.step([&](Edits &edits) {
    const Expression isSmall =
        layout.required ? Expression{} : binary(groupItemCount({}), BO_LE, number(layout.lanes));
    const Expression test = joined(fits(edits), BO_LAnd, isSmall);
    return test.text.empty() ? std::nullopt : guardVariables(edits, goal.variablesIn(edits), test);
  });
  if (refusal || layout.required)
    return refusal;
  // A barrier under a run-time test is valid, but PoCL miscompiles it if the arm then diverges.
  const Unit &unit = transaction.unit();
  for (const VarDecl *array : goal.variablesIn(unit, transaction.function()))
    if (const IfStmt *guard = guardAround(unit, array); guard && synchronizes(guard))
      return Refusal{unit.place(array->getLocation()),
                     "its fallback would have to repeat a barrier",
                     "state the launch size with --work-group-size, so that none is needed"};
  return std::nullopt;
}

} // namespace

unsigned ColumnRoom::lanesFor(std::int64_t bytes) const {
  const auto fits = [&](unsigned lanes) {
    return static_cast<std::uint64_t>(bytes) * lanes <= freeBytes;
  };
  if (isSizeKnown) {
    // Rows must start in the same bank, or work-items at different rows would collide.
    const unsigned padded = items < Banks ? llvm::bit_ceil(items) : llvm::alignTo(items, Banks);
    return fits(padded) ? padded : fits(items) ? items : 0;
  }
  for (unsigned lanes = llvm::bit_ceil(items); lanes >= std::min(items, FewestGuessedLanes);
       lanes /= 2)
    if (fits(lanes))
      return lanes;
  return 0;
}

Refusal ColumnRoom::lacksRoom(const Place &place, std::int64_t bytes) const {
  const unsigned least = isSizeKnown ? items : std::min(items, FewestGuessedLanes);
  const unsigned most = llvm::bit_floor(freeBytes / bytes);
  return {place,
          "its columns for " + std::to_string(least) + " work-items would take " +
              std::to_string(bytes * least) + " bytes of __local memory, and " +
              std::to_string(freeBytes) + " are free",
          most >= Banks / 2 ? "they fit in groups of " + std::to_string(most) +
                                  ": launch with that size and state it with --work-group-size"
                            : "make it smaller, or keep it in a __global buffer in which the "
                              "work-items' elements are interleaved"};
}

ColumnRoom columnRoomOf(const Site &site) {
  const Settings &settings = site.settings;
  ColumnRoom room{.freeBytes = settings.localBytes,
                  .items = std::min(settings.maxWorkGroupSize, unsigned{settings.columnWorkItems})};
  room.refusal = checkOnlyLaunched(site.unit, site.function);
  GroupSize required;
  if (isKernel(site.function)) {
    const LocalMemory memory = localMemoryOf(site.unit, site.function, settings);
    room.usedBytes = memory.used;
    // Each array may need padding before it.
    constexpr unsigned WidestElement = 128;
    room.freeBytes =
        memory.used % WidestElement ? llvm::alignDown(memory.room, WidestElement) : memory.room;
    room.refusal = room.refusal ? room.refusal : memory.unknown;
    required = requiredGroupSize(site.unit, site.function).fixed();
  }
  const bool mayRequire = site.isEnabled("work-group-size", site.function.getLocation());
  room.fixed = required ? required : mayRequire ? settings.workGroupSize : std::nullopt;
  for (const GroupSize &size : {settings.observedWorkGroupSize, settings.workGroupSize, required})
    if (size) {
      room.items = itemCount(*size);
      room.isSizeKnown = true;
    }
  return room;
}

Outcome localizeArrays(const Site &site, Transaction &transaction,
                       ArrayRef<const ArrayStudy *> studies, const ColumnRoom &room) {
  std::int64_t bytes = 0;
  for (const ArrayStudy *study : studies)
    bytes += study->columnBytes;
  ColumnLayout layout{room.lanesFor(bytes)};
  // Other builds may use what is left, up to twice the size: beyond that the model may disagree.
  layout.slack = std::min(2.0, double(room.freeBytes) / double(bytes * layout.lanes));

  ArrayGoal start = emptyGoal(site, LocalizeRule, studies);
  if (auto refusal = startGoal(site, transaction, start, studies))
    return refusal;
  // The sizes to test are those of the arrays that come out of structs, too.
  Transaction exposed = transaction;
  ArrayGoal arrays = start;
  if (auto refusal = exposeUses(exposed, arrays))
    return refusal;
  Expression fits;
  std::int64_t total = 0;
  for (const VarDecl *array : arrays.variablesIn(exposed.unit(), exposed.function())) {
    fits = joined(fits, BO_LAnd, fitsColumn(exposed.unit(), array, layout));
    total += columnBytesOf(exposed.unit(), array);
  }
  if (total > bytes)
    return room.lacksRoom(studies.front()->subject.message.place, total);
  if (auto refusal = boundGroup(transaction, start, room, layout, [&](Edits &) {
        return joined(fits, BO_LAnd, testOf(arrays.pins));
      }))
    return refusal;

  ArrayGoal goal = start;
  if (auto refusal = exposeUses(transaction, goal))
    return refusal;
  for (const VarDecl *array : goal.variablesIn(transaction.unit(), transaction.function()))
    if (!goal.pins.empty() || (!layout.required && !guardAround(transaction.unit(), array)))
      return Refusal{transaction.unit().place(array->getLocation()),
                     quote(array) + " would have to move with it, and is used outside its scope"};
  if (auto refusal =
          transaction.repeat([&](Edits &edits) { return moveToColumns(edits, goal, layout); }))
    return refusal;
  const llvm::StringSet<> kept = unusedVariablesOf(site.unit, site.function);
  return transaction.step([&](Edits &edits) { return tidy(edits, kept); });
}

Outcome splitArrayBetweenHomes(const Site &site, Transaction &transaction, const ArrayStudy &study,
                               const ColumnRoom &room, unsigned excessWords) {
  const ASTContext &ast = site.unit.ast();
  const Place &place = study.subject.message.place;
  const QualType type = study.variable->getType();
  const QualType element = ast.getBaseElementType(type);
  if (!type->isArrayType() || !room.isSizeKnown || study.profile.wordsSelected > 0)
    return Refusal{place, "only an array with constant indices, in groups of a known size, is "
                          "split with __local memory"};
  const std::int64_t count = elementCountOf(ast, type);
  const std::int64_t elementBytes = bytesOf(ast, element);
  const std::int64_t wanted =
      std::min<std::int64_t>(count - 1, llvm::divideCeil(excessWords, wordsOf(ast, element)));
  std::int64_t rows = wanted;
  while (rows > 0 && !room.lanesFor(rows * elementBytes))
    --rows;
  // Where no launch is too large for any number of registers, a little may spill instead.
  const bool maySpill =
      registersPerItem(site.settings, largestGroupOf(site)) == site.settings.maxRegisters;
  if (rows == 0 ||
      (wanted - rows) * wordsOf(ast, element) > (maySpill ? site.settings.toleratedSpillWords : 0))
    return room.lacksRoom(place, wanted * elementBytes);

  ColumnLayout layout{room.lanesFor(rows * elementBytes)};
  ArrayGoal start = emptyGoal(site, LocalizeRule, &study);
  if (auto refusal = startGoal(site, transaction, start, &study))
    return refusal;
  if (auto refusal =
          boundGroup(transaction, start, room, layout, [](Edits &) { return Expression{}; }))
    return refusal;
  return withPinsGuarded(site, transaction, start, [&](Transaction &attempt, ArrayGoal &goal) {
    std::string name;
    std::string lane;
    const auto declare = [&](Edits &edits) -> Outcome {
      const std::vector<const VarDecl *> arrays = goal.variablesIn(edits);
      if (arrays.size() != 1)
        return Refusal{place, "unrolling or inlining makes several copies of it"};
      name = edits.freshName(arrays[0]->getNameAsString() + "_columns");
      lane = edits.freshName("lane");
      return declareOverflow(edits, arrays[0], rows, layout, name, lane);
    };
    return toScalars(
        site, attempt, goal, [&](Transaction &t) { return t.step(declare); },
        [&](std::int64_t position) {
          const std::int64_t row = position - (count - rows);
          return row < 0 ? Text() : name + "[" + std::to_string(row) + "][" + lane + "]";
        });
  });
}

} // namespace unspill
