#include "analysis/memory/Kernel.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Spaces.h"
#include "analysis/values/Constants.h"

#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {

std::string toString(const std::array<unsigned, 3> &size) {
  return llvm::formatv("{0}, {1}, {2}", size[0], size[1], size[2]);
}

RequiredSize requiredGroupSize(const Unit &unit, const FunctionDecl &kernel) {
  RequiredSize result{.place = unit.place(kernel.getLocation())};
  for (const FunctionDecl *declaration : kernel.redecls()) {
    const auto attribute = languageOf(unit).groupAttributeOf(*declaration);
    if (!attribute)
      continue;
    result.place = unit.place(attribute->location);
    bool varies = false;
    if (const Expr *most = attribute->extents[0]; !attribute->extents[1]) {
      if (most->isValueDependent())
        continue;
      result.mostItems = most->EvaluateKnownConstInt(unit.ast()).getZExtValue();
      if (!fixedValue(unit, most))
        result.dependsOnBuild = Refusal{result.place, "its launch bounds depend on the build"};
      break;
    }
    for (auto [value, extent] : llvm::zip_equal(result.size.emplace(), attribute->extents)) {
      value = extent->EvaluateKnownConstInt(unit.ast()).getZExtValue();
      varies |= !fixedValue(unit, extent);
    }
    if (varies)
      result.dependsOnBuild =
          Refusal{result.place, "the required group size depends on build options"};
  }
  return result;
}

std::optional<unsigned> RequiredSize::limit() const {
  return dependsOnBuild ? std::nullopt : size ? itemCount(*size) : mostItems;
}

Outcome checkMayTakeMore(const Unit &unit, const FunctionDecl &kernel) {
  if (const CallExpr *call = codeRunBy(unit, kernel).gridCall)
    return Refusal{unit.place(call), "all its groups must fit on the device at once, and with more "
                                     "registers or __local memory fewer would"};
  return std::nullopt;
}

Outcome checkOnlyLaunched(const Unit &unit, const FunctionDecl &function) {
  if (!isKernel(function))
    return Refusal{unit.place(function.getLocation()),
                   quote(&function) + " is not a kernel, so it cannot declare __local memory"};
  if (!has(unit, Feature::CallableKernels))
    return std::nullopt;
  const char *cure = "move its body to a helper that both kernels call";
  if (const std::vector<CallSite> calls = callsTo(unit, function); !calls.empty())
    return Refusal{unit.place(calls.front().call),
                   quote(&function) + " is called by " + quote(calls.front().caller) +
                       ", so it can have neither __local variables nor new barriers",
                   cure};
  if (unit.isShared())
    return Refusal{unit.place(function.getLocation()),
                   "other programs share this file and may call " + quote(&function)};
  if (function.isReferenced() || unit.mayHaveUnseenCallers(function))
    return Refusal{unit.place(function.getLocation()),
                   quote(&function) + " may be called from a block, or under other build options",
                   cure};
  return std::nullopt;
}

LocalMemory localMemoryOf(const Unit &unit, const FunctionDecl &kernel, const Settings &settings) {
  LocalMemory memory;
  // What the host sizes: an argument, or an array with no bound.
  const VarDecl *open = nullptr;
  const CodeRun &code = codeRunBy(unit, kernel);
  for (const VarDecl *local : code.variables) {
    if (spaceOf(local) != Space::Local)
      continue;
    if (local->getType()->isIncompleteType()) {
      open = local;
      continue;
    }
    memory.used = llvm::alignTo(memory.used, unit.ast().getDeclAlign(local).getQuantity()) +
                  unit.ast().getTypeSizeInChars(local->getType()).getQuantity();
    if (hasGenericSize(unit, local))
      memory.unknown = Refusal{unit.place(local->getLocation()),
                               "the size of " + quote(local) +
                                   " depends on build options, so no __local memory is known "
                                   "to be free"};
  }
  if (code.openCall)
    memory.unknown =
        Refusal{unit.place(code.openCall), "what is called here may need all the __local memory"};
  if (auto refusal = checkMayTakeMore(unit, kernel))
    memory.unknown = refusal;
  for (const ParmVarDecl *parameter : llvm::reverse(kernel.parameters()))
    if (parameter->getType()->isPointerType() &&
        languageOf(unit).spaceOf(parameter->getType()->getPointeeType()) == Space::Local)
      open = parameter;
  // A launch may ask for memory that the kernel does not name.
  if ((open || has(unit, Feature::LaunchSites)) && settings.localArgumentBytes)
    memory.used += *settings.localArgumentBytes;
  else if (open)
    memory.unknown = Refusal{unit.place(open->getLocation()),
                             "the host may give " + quote(open) + " all the __local memory",
                             "state its size with 'local-argument-bytes'"};
  if (settings.localBytes == 0)
    memory.unknown =
        Refusal{unit.place(kernel.getLocation()), "the target has no fast __local memory"};
  // What is declared next may need the alignment of a float4.
  const std::uint64_t taken = llvm::alignTo(memory.used, 16);
  if (!memory.unknown && taken < settings.localBytes)
    memory.room = settings.localBytes - taken;
  return memory;
}

Outcome LocalMemory::checkRoomFor(std::uint64_t bytes, const Place &place) const {
  if (unknown || bytes <= room)
    return unknown;
  return Refusal{
      place, llvm::formatv("it needs {0} bytes of __local memory, and {1} are free", bytes, room)};
}

void ConstantUse::add(const Unit &unit, const VarDecl *variable) {
  if (!variable || spaceOf(variable) != Space::Constant ||
      languageOf(unit).isHandle(variable->getType()) || variable->getType()->isIncompleteType())
    return;
  bytes += unit.ast().getTypeSizeInChars(variable->getType()).getQuantity();
  ++count;
}

ConstantUse constantUseOf(const Unit &unit, const FunctionDecl &kernel) {
  ConstantUse use;
  use.count = llvm::count_if(kernel.parameters(), [&](const ParmVarDecl *parameter) {
    const QualType pointee = parameter->getType()->getPointeeType();
    return !pointee.isNull() && languageOf(unit).spaceOf(pointee) == Space::Constant;
  });
  for (const VarDecl *variable : codeRunBy(unit, kernel).variables)
    if (!variable->isFileVarDecl())
      use.add(unit, variable);
  return use;
}

} // namespace unspill
