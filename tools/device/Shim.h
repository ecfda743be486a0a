#pragma once
#include "unspill/Program.h"
#include <llvm/ADT/StringExtras.h>
namespace unspill {
inline std::vector<Piece> piecesOf(const std::string &path, std::string_view bytes) {
  return {{path, std::string(bytes)}};
}
inline BuildOptions splitOptions(std::string_view text) {
  llvm::SmallVector<llvm::StringRef> w;
  llvm::SplitString(text, w);
  return {w.begin(), w.end()};
}
inline BuildOptions clangArguments(const BuildOptions &o) { return o; }
} // namespace unspill
