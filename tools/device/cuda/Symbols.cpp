#include "device/cuda/Symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace unspill::device {
namespace {

using llvm::StringRef;

/// In relocatable code, nvcc puts __nv_static_N_, N bytes that name the file, and _ before what has
/// internal linkage.
std::string withoutFilePrefix(StringRef symbol) {
  StringRef rest = symbol;
  std::size_t length = 0;
  if (rest.consume_front("__nv_static_") && !rest.consumeInteger(10, length) &&
      length < rest.size())
    return rest.substr(length + 2).str();
  return symbol.str();
}

/// These scopes are in no source, and nvcc's has a hash in its name.
std::string withoutHiddenScopes(std::string text) {
  for (StringRef start : {"_INTERNAL_", "(anonymous namespace)"})
    for (std::size_t at = 0; (at = text.find(start, at)) != std::string::npos;) {
      const std::size_t end = text.find("::", at);
      if (end == std::string::npos)
        break;
      text.erase(at, end + 2 - at);
    }
  return text;
}

std::string take(char *buffer) {
  std::string text = buffer ? buffer : "";
  std::free(buffer);
  return withoutHiddenScopes(std::move(text));
}

/// `list` is in parentheses.
std::vector<std::string> splitParameters(StringRef list) {
  std::vector<std::string> types;
  int depth = 0;
  std::size_t start = 1;
  for (std::size_t at = 0; at < list.size(); ++at) {
    depth += StringRef("(<[").contains(list[at]) - StringRef(")>]").contains(list[at]);
    if ((depth == 1 && list[at] == ',') || (depth == 0 && at > start)) {
      types.push_back(list.slice(start, at).trim().str());
      start = at + 1;
    }
  }
  return types;
}

} // namespace

Symbol readSymbol(const std::string &symbol) {
  const std::string plain = withoutFilePrefix(symbol);
  llvm::ItaniumPartialDemangler demangler;
  if (!plain.starts_with("_Z") || demangler.partialDemangle(plain.c_str()))
    return {plain, plain, plain};
  if (!demangler.isFunction()) {
    const std::string title = take(demangler.finishDemangle(nullptr, nullptr));
    return {title.substr(title.rfind(':') + 1), title, title};
  }
  const std::string title = take(demangler.getFunctionName(nullptr, nullptr));
  const std::string list = take(demangler.getFunctionParameters(nullptr, nullptr));
  return {take(demangler.getFunctionBaseName(nullptr, nullptr)), title, title + list,
          splitParameters(list)};
}

} // namespace unspill::device
