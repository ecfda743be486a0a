#include "device/cuda/Captures.h"

#include "device/cuda/Symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace unspill::device {
namespace {

using llvm::formatv;
using llvm::StringRef;

/// A stretch of a region that holds one array. It ends where the next begins.
struct Span {
  std::string label;
  const ScalarType *type = nullptr;
};

/// Allocations are numbered, and a variable goes by its name.
std::map<std::string, const Region *> regionsOf(const Capture &launch) {
  std::map<std::string, const Region *> regions;
  unsigned allocations = 0;
  for (const Region &region : launch.regions)
    regions[region.variable.empty() ? formatv("{0,8}", ++allocations).str()
                                    : readSymbol(region.variable).signature] = &region;
  return regions;
}

/// From a type in a symbol, such as "float4 const*".
const ScalarType *pointeeOf(StringRef type) {
  static const std::map<StringRef, StringRef> names = {
      {"__half", "half"},         {"__half2", "half"},
      {"signed char", "char"},    {"unsigned char", "uchar"},
      {"bool", "uchar"},          {"unsigned short", "ushort"},
      {"unsigned int", "uint"},   {"long long", "long"},
      {"unsigned long", "ulong"}, {"unsigned long long", "ulong"}};
  if (!type.consume_back("*"))
    return nullptr;
  type.consume_back(" volatile");
  type.consume_back(" const");
  auto name = names.find(type);
  return findScalarType(name == names.end() ? type : name->second);
}

/// By their offsets. Several arguments may point into one allocation.
std::map<std::uint64_t, Span> spansOf(const Region &region, const Capture &launch,
                                      const KernelCode &kernel) {
  if (!region.variable.empty()) {
    const Symbol variable = readSymbol(region.variable);
    auto type = kernel.variables.find(variable.name);
    return {{0,
             {"'" + variable.title + "'",
              type == kernel.variables.end() ? nullptr : findScalarType(type->second)}}};
  }
  const std::vector<std::string> types = readSymbol(launch.symbol).parameters;
  std::map<std::uint64_t, Span> spans;
  for (const Pointer &pointer : region.pointers) {
    Span span{formatv("argument {0}", pointer.argument)};
    if (auto buffer = kernel.buffers.find({pointer.argument, pointer.field});
        buffer != kernel.buffers.end())
      span = {"'" + buffer->second.name + "' (" + span.label + ")",
              findScalarType(buffer->second.type)};
    // Only the symbol has the types of a template's instance.
    if (!span.type && pointer.argument < types.size())
      span.type = pointeeOf(types[pointer.argument]);
    spans.emplace(pointer.offset, span);
  }
  if (spans.empty())
    spans[0] = {"an allocation that it reaches through pointers in memory"};
  else
    spans.try_emplace(0, "the allocation around " + spans.begin()->second.label);
  return spans;
}

void compareRegion(std::string_view expected, std::string_view actual,
                   const std::map<std::uint64_t, Span> &spans, const Yardstick &yardstick,
                   Agreement &agreement) {
  if (expected.size() != actual.size()) {
    agreement.difference = formatv("{0} has {1} bytes, not {2}", spans.begin()->second.label,
                                   actual.size(), expected.size());
    return;
  }
  for (auto span = spans.begin(); span != spans.end() && agreement.difference.empty(); ++span) {
    if (!span->second.type && yardstick.skipsUntyped)
      continue;
    const std::uint64_t start = span->first;
    const std::uint64_t end =
        std::next(span) == spans.end() ? expected.size() : std::next(span)->first;
    const ScalarType &type = span->second.type ? *span->second.type : *findScalarType("uchar");
    const Comparison comparison =
        compare(expected.substr(start, end - start), actual.substr(start, end - start), type,
                yardstick.tolerance, yardstick.scale);
    agreement.largestError = std::max(agreement.largestError, comparison.largestError);
    if (const std::optional<Mismatch> &first = comparison.first)
      agreement.difference =
          formatv("{0} {1} of {2} is {3}, not {4}", span->second.type ? type.name : "byte",
                  first->index, span->second.label, first->actual, first->expected);
  }
}

} // namespace

const Capture *counterpartOf(const Capture &launch, const Trace &trace, const Trace &other) {
  const std::string signature = readSymbol(launch.symbol).signature;
  auto isAlike = [&](const Capture &capture) {
    return capture.number == launch.number && readSymbol(capture.symbol).signature == signature;
  };
  // Each process of a run counts for itself.
  std::ptrdiff_t earlier = std::count_if(trace.captures.data(), &launch, isAlike);
  for (const Capture &capture : other.captures)
    if (isAlike(capture) && earlier-- == 0)
      return &capture;
  return nullptr;
}

std::string describe(const Capture &launch) {
  const Symbol symbol = readSymbol(launch.symbol);
  std::string text = symbol.title == symbol.name ? "" : symbol.title + ", ";
  text += "grid " + joinSizes(launch.grid) + ", block " + joinSizes(launch.block);
  if (launch.sharedBytes > 0)
    text += formatv(", {0} shared bytes", launch.sharedBytes);
  return text;
}

bool haveSameInputs(const Capture &one, const Capture &other) {
  const std::map<std::string, const Region *> others = regionsOf(other);
  for (const auto &[name, region] : regionsOf(one))
    if (auto found = others.find(name);
        found != others.end() ? found->second->before != region->before : region->variable.empty())
      return false;
  return one.arguments == other.arguments && one.grid == other.grid && one.block == other.block;
}

Agreement compareOutputs(const Capture &expected, const Capture &actual, const KernelCode &kernel,
                         const std::string &folder, const Yardstick &yardstick) {
  Agreement agreement;
  std::map<std::string, const Region *> unmatched = regionsOf(actual);
  for (const auto &[name, region] : regionsOf(expected)) {
    const auto found = unmatched.extract(name);
    const Region *other = found ? found.mapped() : nullptr;
    if ((!region->isWritten && !(other && other->isWritten)) ||
        (other && other->after == region->after))
      continue;
    const std::map<std::uint64_t, Span> spans = spansOf(*region, expected, kernel);
    if (other)
      compareRegion(loadData(folder + "/" + region->after), loadData(folder + "/" + other->after),
                    spans, yardstick, agreement);
    else
      agreement.difference = spans.begin()->second.label + " is not written";
    if (!agreement.difference.empty())
      return agreement;
  }
  // A variable that only the rewrite has is its own affair.
  for (const Region *region : llvm::make_second_range(unmatched))
    if (region->isWritten && region->variable.empty())
      agreement.difference = "it writes an allocation that the original cannot reach";
  return agreement;
}

} // namespace unspill::device
