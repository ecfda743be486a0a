#include "rules/arrays/LocalizeArray.h"

#include "analysis/cost/Registers.h"
#include "analysis/memory/Kernel.h"
#include "rules/arrays/BuildGuard.h"
#include "rules/arrays/ScalarizeArray.h"
#include "steps/emit/Guard.h"
#include "steps/expose/ExposeUses.h"
#include "steps/group/Columns.h"
#include "steps/group/GroupCode.h"
#include "steps/group/RequireGroupSize.h"

using namespace clang;

namespace unspill {
namespace {

/// Makes sure that no group is larger than the layout, and that `fits` holds: by the attribute
/// where that is allowed, and otherwise by a guard.
Outcome boundGroup(Transaction &transaction, const ArrayGoal &goal, const ColumnRoom &room,
                   ColumnLayout &layout, const Expression &fits) {
  layout.isBounded = room.fixed && !transaction.step([&](Edits &edits) {
    return requireGroupSize(edits, edits.function, *room.fixed);
  });
  return transaction.step([&](Edits &edits) {
    const Expression isSmall =
        layout.isBounded ? Expression{}
                         : binary(groupItemCount(edits.unit, {}), BO_LE, number(layout.lanes));
    const Expression test = joined(fits, BO_LAnd, isSmall);
    const std::vector<const VarDecl *> arrays = goal.variablesIn(edits);
    return test.text.empty() || arrays.empty()
               ? std::nullopt
               : guardVariables(edits, arrays, {test, !layout.isBounded});
  });
}

Attempt conclude(const Site &site, Transaction &transaction, Outcome refusal, std::string summary) {
  Attempt attempt{std::move(refusal)};
  tidyUp(site.start, transaction);

  attempt.notes.push_back(std::move(summary));
  return attempt;
}

/// Decides on the layout in the first build, and writes that layout in each.
class Localizer {
public:
  Localizer(const Site &site, ArrayRef<const ArrayStudy *> studies)
      : site(site), studies(studies) {}

  Outcome operator()(Transaction &transaction);

private:
  Outcome plan(Transaction exposed, ArrayGoal arrays, const ColumnRoom &room);

  const Site &site;
  ArrayRef<const ArrayStudy *> studies;
  std::optional<ColumnLayout> layout;
  Expression fits;
};

Outcome Localizer::plan(Transaction exposed, ArrayGoal arrays, const ColumnRoom &room) {
  // The sizes to test are those of the arrays that come out of structs, too.
  if (auto refusal = exposeUses(exposed, arrays, canPassColumns))
    return refusal;
  const Unit &unit = exposed.unit();
  const std::vector<const VarDecl *> variables = arrays.variablesIn(unit, exposed.function());
  std::int64_t bytes = 0;
  for (const VarDecl *array : variables) {
    if (!array->getType()->isArrayType())
      return Refusal{unit.place(array->getLocation()),
                     quote(array) + " cannot be laid out in columns"};
    bytes += columnBytesOf(unit, array);
  }
  if (!room.lanesFor(bytes))
    return room.lacksRoom(studies.front()->subject.message.place, bytes);

  layout = {room.lanesFor(bytes)};
  // Other builds may use what is left, up to twice the size: beyond that the model may disagree.
  const double slack = std::min(2.0, double(room.freeBytes) / double(bytes * layout->lanes));
  for (const VarDecl *array : variables)
    if (!fitsColumn(unit, array, *layout).text.empty()) {
      layout->mostBytes[unit.idOf(*array)] =
          static_cast<std::int64_t>(columnBytesOf(unit, array) * slack);
      fits = bothConstants(unit, fits, fitsColumn(unit, array, *layout));
    }
  fits = bothConstants(unit, fits, testOf(unit, arrays.pins));
  return std::nullopt;
}

Outcome Localizer::operator()(Transaction &transaction) {
  const ColumnRoom room = columnRoomOf(site, transaction);
  if (room.refusal)
    return room.refusal;
  ArrayGoal goal = emptyGoal(site, LocalizeRule, studies);
  if (auto refusal = startGoal(site, transaction, goal, studies))
    return refusal;
  if (auto refusal = layout ? std::nullopt : plan(transaction, goal, room))
    return refusal;
  if (auto refusal = boundGroup(transaction, goal, room, *layout, fits))
    return refusal;
  if (auto refusal = exposeUses(transaction, goal, canPassColumns))
    return refusal;

  const Unit &unit = transaction.unit();
  std::int64_t bytes = 0;
  for (const VarDecl *array : goal.variablesIn(unit, transaction.function())) {
    if (!array->getType()->isArrayType() || !goal.pins.empty() ||
        (!layout->isBounded && !guardAround(unit, array)))
      return Refusal{unit.place(array->getLocation()),
                     quote(array) + " would have to move with it, and is used outside its scope"};
    const auto most = layout->mostBytes.find(unit.idOf(*array));
    bytes += most == layout->mostBytes.end() ? columnBytesOf(unit, array) : most->second;
  }
  if (static_cast<std::uint64_t>(bytes) * layout->lanes > room.freeBytes)
    return Refusal{studies.front()->subject.message.place,
                   "its columns would not fit in __local memory"};
  return transaction.repeat([&](Edits &edits) { return moveToColumns(edits, goal, *layout); });
}

/// The registers by which the array as scalars would pass the budget.
unsigned excessOf(const Site &site, const ArrayStudy &study) {
  Transaction scalars = site.start;
  ArrayGoal goal = emptyGoal(site, ScalarizeRule, &study);
  if (startGoal(site, scalars, goal, &study) || toScalars(site, scalars, goal))
    return 0;
  return std::max(registersNeeded(site, scalars), site.budget.registers) - site.budget.registers;
}

} // namespace

unsigned ColumnRoom::lanesFor(std::int64_t bytes) const {
  const auto fits = [&](unsigned lanes) {
    return static_cast<std::uint64_t>(bytes) * lanes <= freeBytes;
  };
  if (isSizeKnown) {
    // Rows must start in the same bank, or work-items at different rows would collide.
    const unsigned padded = items < banks ? llvm::bit_ceil(items) : llvm::alignTo(items, banks);
    return fits(padded) ? padded : fits(items) ? items : 0;
  }
  for (unsigned lanes = llvm::bit_ceil(items); lanes >= fewest; lanes /= 2)
    if (fits(lanes))
      return lanes;
  return 0;
}

Refusal ColumnRoom::lacksRoom(const Place &place, std::int64_t bytes) const {

  const unsigned most = llvm::bit_floor(freeBytes / bytes);
  return {place,
          "its columns for " + std::to_string(fewest) + " work-items would take " +
              std::to_string(bytes * fewest) + " bytes of __local memory, and " +
              std::to_string(freeBytes) + " are free",
          most >= banks / 2 ? "they fit in groups of " + std::to_string(most) +
                                  ": launch with that size and state it with --work-group-size"
                            : "make it smaller, or keep it in a __global buffer in which the "
                              "work-items' elements are interleaved"};
}

ColumnRoom columnRoomOf(const Site &site, const Transaction &transaction) {
  const Unit &unit = transaction.unit();
  const FunctionDecl &function = transaction.function();
  const Settings &settings = site.settings;
  ColumnRoom room{.freeBytes = settings.localBytes,
                  .items = std::min(settings.maxWorkGroupSize, unsigned{settings.columnWorkItems})};
  room.refusal = checkOnlyLaunched(unit, function);
  GroupSize required;
  if (isKernel(function)) {
    const LocalMemory memory = localMemoryOf(unit, function, settings);
    room.usedBytes = memory.used;
    // Each array may need padding before it.
    constexpr unsigned WidestElement = 128;
    room.freeBytes =
        memory.used % WidestElement ? llvm::alignDown(memory.room, WidestElement) : memory.room;
    room.refusal = room.refusal ? room.refusal : memory.unknown;
    required = requiredGroupSize(unit, function).fixed();
  }
  const bool mayRequire = site.isEnabled("work-group-size", site.function.getLocation());
  room.fixed = required ? required : mayRequire ? settings.workGroupSize : std::nullopt;
  for (const GroupSize &size : {settings.observedWorkGroupSize, settings.workGroupSize, required})
    if (size) {
      room.items = itemCount(*size);
      room.isSizeKnown = true;
    }
  // Launch bounds need only a limit, which may come from the launches or from the bounds
  // themselves.
  if (has(unit, Feature::LaunchSites) && isKernel(function)) {
    const unsigned stated = settings.workGroupSize ? itemCount(*settings.workGroupSize)
                                                   : unsigned{settings.maxWorkGroupSize};
    const std::optional<unsigned> own = requiredGroupSize(unit, function).limit();
    const unsigned most = own.value_or(stated);
    if ((own || mayRequire) && most <= (room.isSizeKnown ? room.items : settings.columnWorkItems)) {
      room.fixed = {room.items = most, 1, 1};
      room.isSizeKnown = true;
    }
  }
  room.fewest =
      room.isSizeKnown ? room.items : std::min<unsigned>(room.items, settings.fewestColumns);
  room.banks = settings.localBanks;
  return room;
}

Attempt localizeArrays(const Site &site, Transaction &transaction,
                       ArrayRef<const ArrayStudy *> studies) {
  Localizer localizer(site, studies);
  const Outcome refusal = transaction.inEveryBuild(localizer);
  return conclude(site, transaction, refusal,
                  "it moves to __local memory, with a column for each work-item");
}

Attempt splitArrayBetweenHomes(const Site &site, Transaction &transaction,
                               const ArrayStudy &study) {
  const ASTContext &ast = site.unit.ast();
  const Place &place = study.subject.message.place;
  const QualType type = study.variable->getType();
  const QualType element = ast.getBaseElementType(type);
  const ColumnRoom room = columnRoomOf(site, transaction);
  const unsigned excessWords = excessOf(site, study);
  const std::int64_t count = elementCountOf(ast, type);
  const std::int64_t elementBytes = bytesOf(ast, element);
  const std::int64_t wanted =
      std::min<std::int64_t>(count - 1, llvm::divideCeil(excessWords, wordsOf(ast, element)));
  std::int64_t rows = wanted;
  while (rows > 0 && !room.lanesFor(rows * elementBytes))
    --rows;
  // Where no launch is too large for any number of registers, a little may spill instead.
  const bool maySpill = site.budget.registers == site.settings.maxRegisters;
  if (rows == 0 ||
      (wanted - rows) * wordsOf(ast, element) > (maySpill ? site.settings.toleratedSpillWords : 0))
    return {room.lacksRoom(place, std::max<std::int64_t>(wanted, 1) * elementBytes)};

  ColumnLayout layout{room.lanesFor(rows * elementBytes)};
  const auto split = [&](Transaction &attempt, ArrayGoal &goal) {
    std::string name;
    std::string lane;
    const auto declare = [&](Edits &edits) -> Outcome {
      const std::vector<const VarDecl *> arrays = goal.variablesIn(edits);
      if (arrays.size() != 1 || elementCountOf(edits.unit.ast(), arrays[0]->getType()) != count ||
          bytesOf(edits.unit.ast(), arrays[0]->getType()) != count * elementBytes)
        return Refusal{place, "there would be several copies of it, or one of another size"};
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
  };
  BuildGuard guard;
  const Outcome refusal = transaction.inEveryBuild([&](Transaction &attempt) -> Outcome {
    const ColumnRoom here = columnRoomOf(site, attempt);
    if (here.refusal || here.lanesFor(rows * elementBytes) != layout.lanes)
      return here.refusal.value_or(here.lacksRoom(place, rows * elementBytes));
    ArrayGoal start = emptyGoal(site, LocalizeRule, &study);
    if (auto failure = startGoal(site, attempt, start, &study))
      return failure;
    if (auto failure = boundGroup(attempt, start, here, layout, {}))
      return failure;
    return guard.run(attempt, start, split);
  });
  return conclude(site, transaction, refusal,
                  "what fits of it goes to registers, and the rest to __local memory");
}

} // namespace unspill
