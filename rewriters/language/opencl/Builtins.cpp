#include "language/opencl/OpenCL.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace unspill {
namespace {

Builtin::Kind kindOf(const FunctionDecl &callee) {
  const StringRef name = callee.getName();
  if (name.starts_with("get_") && callee.hasAttr<ConstAttr>() && !name.starts_with("get_image"))
    return Builtin::Launch;
  if (name.contains("work_group_") || name.contains("sub_group_")) {
    const StringRef operation = name.substr(StringRef("work_group_").size());
    const bool isUniform = name.starts_with("work_group_") &&
                           (operation == "all" || operation == "any" || operation == "broadcast" ||
                            operation.starts_with("reduce"));
    return isUniform                  ? Builtin::Reduction
           : name.starts_with("get_") ? Builtin::Launch
                                      : Builtin::Synchronizes;
  }
  return llvm::StringSwitch<Builtin::Kind>(name)
      .Case("min", Builtin::Minimum)
      .Case("max", Builtin::Maximum)
      .Case("clamp", Builtin::Clamp)
      .Case("abs", Builtin::Absolute)
      .Case("mul24", Builtin::Multiply24)
      .Case("mad24", Builtin::MultiplyAdd24)
      .Case("popcount", Builtin::CountOnes)
      .Case("clz", Builtin::CountLeadingZeros)
      .Cases({"shuffle", "shuffle2"}, Builtin::Shuffle)
      .Cases({"sincos", "fract", "modf", "frexp", "remquo", "lgamma_r"}, Builtin::TwoResults)
      .Cases({"barrier", "wait_group_events"}, Builtin::Synchronizes)
      .Cases({"printf", "prefetch"}, Builtin::Output)
      .StartsWith("write_image", Builtin::Output)
      .StartsWith("read_image", Builtin::Lookup)
      .StartsWith("vload", Builtin::VectorLoad)
      .StartsWith("vstore", Builtin::VectorStore)
      .StartsWith("atom", Builtin::Orders)
      .EndsWith("mem_fence", Builtin::Orders)
      .Default(callee.hasAttr<ConstAttr>()  ? Builtin::Arithmetic
               : callee.hasAttr<PureAttr>() ? Builtin::Lookup
                                            : Builtin::Unknown);
}

bool isCheap(StringRef name) {
  return name.starts_with("native_") || name.starts_with("convert_") || name.starts_with("is") ||
         llvm::is_contained({"min", "max",      "fmin",  "fmax",  "abs",    "fabs",   "clamp",
                             "mad", "fma",      "mad24", "mul24", "rotate", "select", "bitselect",
                             "clz", "popcount", "floor", "ceil",  "mix",    "mul_hi"},
                            name);
}

} // namespace

Builtin describeOpenCLBuiltin(const FunctionDecl &callee) {
  StringRef name = callee.getName();
  Builtin builtin{.kind = kindOf(callee), .isCheap = isCheap(name)};
  if (builtin.kind == Builtin::Launch) {
    builtin.query = llvm::StringSwitch<std::optional<Query>>(name)
                        .Case("get_local_id", Query::LocalId)
                        .Case("get_local_size", Query::LocalSize)
                        .Case("get_group_id", Query::GroupId)
                        .Case("get_num_groups", Query::GroupCount)
                        .Case("get_global_id", Query::GlobalId)
                        .Case("get_global_size", Query::GlobalSize)
                        .Case("get_global_offset", Query::GlobalOffset)
                        .Default(std::nullopt);
    builtin.isPerItem = builtin.query
                            ? builtin.query == Query::LocalId || builtin.query == Query::GlobalId
                            : name != "get_work_dim" && name != "get_enqueued_local_size";
    return builtin;
  }
  // A vendor's own functions may read a lane's number or a clock, whatever they are declared as.
  const bool isStandard = !name.starts_with("__") && !name.contains("clock");
  builtin.isPerItem = builtin.kind != Builtin::Reduction && name != "barrier" &&
                      (!isStandard || builtin.kind >= Builtin::Orders || name == "printf");
  if (name.consume_front("vload") || name.consume_front("vstore"))
    llvm::to_integer(name, builtin.lanes, 10);
  return builtin;
}

} // namespace unspill
