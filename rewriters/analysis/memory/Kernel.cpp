#include "analysis/memory/Kernel.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/values/Constants.h"
#include "source/builds/Macros.h"

#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

bool dependsOnBuild(const Unit &unit, const Expr *expr) { return expr && !fixedValue(unit, expr); }

bool hasConfigurableBound(const Unit &unit, TypeLoc type) {
  for (; type && !type.getAs<PointerTypeLoc>(); type = type.getNextTypeLoc()) {
    if (const auto array = type.getAs<ArrayTypeLoc>();
        array && dependsOnBuild(unit, array.getSizeExpr()))
      return true;
    if (const auto alias = type.getAs<TypedefTypeLoc>()) {
      const TypeSourceInfo *written = alias.getDecl()->getTypeSourceInfo();
      return written && hasConfigurableBound(unit, written->getTypeLoc());
    }
    if (const RecordDecl *record = type.getType()->getAsRecordDecl())
      return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
        return field->getTypeSourceInfo() &&
               hasConfigurableBound(unit, field->getTypeSourceInfo()->getTypeLoc());
      });
  }
  return false;
}

/// A declaration up to its body, from the end of the one before it: attributes can hide there.
Range headingOf(const Unit &unit, const FunctionDecl &declaration) {
  const Range whole = unit.extent(declaration.getSourceRange());
  Range heading{0,
                declaration.doesThisDeclarationHaveABody()
                    ? std::max(whole.begin + 1, unit.offset(declaration.getBody()->getBeginLoc()))
                    : whole.end};
  for (const Decl *other : unit.declarations())
    if (const unsigned end = unit.extent(other->getSourceRange()).end; end <= whole.begin)
      heading.begin = std::max(heading.begin, end);
  for (const Directive &directive : unit.macros().directivesIn(heading))
    if (directive.kind == Directive::Include && directive.range.end <= whole.begin)
      heading.begin = directive.range.end;
  return heading;
}

Outcome findHiddenSize(const Unit &unit, const FunctionDecl &declaration) {
  const Range heading = headingOf(unit, declaration);
  Refusal differs{unit.place(declaration.getLocation()),
                  "other build options may give the kernel another reqd_work_group_size"};
  if (const Outcome hidden = unit.macros().checkNoHiddenUse(
          heading, {"reqd_work_group_size", "__reqd_work_group_size__"}))
    return Refusal{hidden->place, differs.reason};
  // A build option that is empty here may be an attribute elsewhere.
  for (const Word &word : unit.macros().wordsIn(heading))
    if (const MacroCall *call = unit.trace().callAt(word.offset);
        call && call->macro->tokens_empty() &&
        unit.sources().isWrittenInCommandLineFile(call->macro->getDefinitionLoc()))
      return differs;
  return std::nullopt;
}

bool isLocal(QualType type) { return type.getAddressSpace() == LangAS::opencl_local; }

/// Refuses if text that this build does not see could declare __local memory in the kernel.
Outcome findHiddenLocal(const Unit &unit, const FunctionDecl &kernel) {
  const Outcome hidden =
      unit.macros().checkNoHiddenUse(unit.extent(kernel.getSourceRange()), {"local", "__local"});
  if (!hidden)
    return std::nullopt;
  return Refusal{hidden->place, "other build options may declare more __local memory here"};
}

} // namespace

std::string toString(const std::array<unsigned, 3> &size) {
  return llvm::formatv("{0}, {1}, {2}", size[0], size[1], size[2]);
}

bool hasConfigurableSize(const Unit &unit, const VarDecl *variable) {
  const TypeSourceInfo *written = variable->getTypeSourceInfo();
  if (!written || variable->getType()->isPointerType())
    return false;
  if (written->getType()->isIncompleteArrayType() && variable->hasInit()) {
    const Expr *list = variable->getInit();
    if (unit.macros().hasDirectives(variable->getSourceRange()) ||
        findNode<Expr>(list, [&](const Expr *part) {
          return unit.macros().configurableMacroAt(part->getBeginLoc()).has_value();
        }))
      return true;
  }
  return unit.macros().hasConfigurableType(variable) ||
         hasConfigurableBound(unit, written->getTypeLoc());
}

RequiredSize requiredGroupSize(const Unit &unit, const FunctionDecl &kernel) {
  RequiredSize result{.place = unit.place(kernel.getLocation())};
  for (const FunctionDecl *declaration : kernel.redecls()) {
    if (!result.dependsOnBuild && unit.isInText(declaration->getLocation()))
      result.dependsOnBuild = findHiddenSize(unit, *declaration);
    const auto *attribute = declaration->getAttr<ReqdWorkGroupSizeAttr>();
    if (!attribute)
      continue;
    result.place = unit.place(attribute->getLocation());
    bool varies = unit.macros().configurableMacroAt(attribute->getLocation()) ||
                  unit.macros().isConditional(attribute->getLocation(), kernel.getEndLoc());
    result.size.emplace();
    const std::array extents{attribute->getXDim(), attribute->getYDim(), attribute->getZDim()};
    for (auto [value, extent] : llvm::zip_equal(*result.size, extents)) {
      value = extent->EvaluateKnownConstInt(unit.ast()).getZExtValue();
      varies |= dependsOnBuild(unit, extent);
    }
    if (varies)
      result.dependsOnBuild =
          Refusal{result.place, "the required group size depends on build options"};
  }
  return result;
}

Outcome checkOnlyLaunched(const Unit &unit, const FunctionDecl &function) {
  if (!isKernel(function))
    return Refusal{unit.place(function.getLocation()),
                   quote(&function) + " is not a kernel, so it cannot declare __local memory"};
  const char *cure = "move its body to a helper that both kernels call";
  if (const std::vector<CallSite> calls = callsTo(function); !calls.empty())
    return Refusal{unit.place(calls.front().call),
                   quote(&function) + " is called by " + quote(calls.front().caller) +
                       ", so it can have neither __local variables nor new barriers",
                   cure};
  if (unit.isShared())
    return Refusal{unit.place(function.getLocation()),
                   "other programs share this file and may call " + quote(&function)};
  if (const std::optional<Origin> hidden = findHiddenCall(unit, function))
    return Refusal{*hidden, quote(&function) + " may be called here under other build options",
                   cure};
  return std::nullopt;
}

LocalMemory localMemoryOf(const Unit &unit, const FunctionDecl &kernel, const Settings &settings) {
  LocalMemory memory;
  for (const FunctionDecl *function : functionsReachedBy(kernel))
    forEachVariable(isKernel(*function) ? function->getBody() : nullptr, [&](const VarDecl *local) {
      if (!isLocal(local->getType()))
        return;
      memory.used = llvm::alignTo(memory.used, unit.ast().getDeclAlign(local).getQuantity()) +
                    unit.ast().getTypeSizeInChars(local->getType()).getQuantity();
      if (hasConfigurableSize(unit, local))
        memory.unknown = Refusal{unit.place(local->getLocation()),
                                 "the size of " + quote(local) +
                                     " depends on build options, so no __local memory is known "
                                     "to be free"};
    });
  if (!memory.unknown)
    memory.unknown = findHiddenLocal(unit, kernel);

  const auto *argument = llvm::find_if(kernel.parameters(), [](const ParmVarDecl *parameter) {
    return parameter->getType()->isPointerType() && isLocal(parameter->getType()->getPointeeType());
  });
  if (argument != kernel.param_end() && settings.localArgumentBytes)
    memory.used += *settings.localArgumentBytes;
  else if (argument != kernel.param_end())
    memory.unknown = Refusal{unit.place((*argument)->getLocation()),
                             "the host may give " + quote(*argument) + " all the __local memory",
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

} // namespace unspill
