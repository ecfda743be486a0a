#include "device/Marker.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill::device {
namespace {

/// A function that was not given the buffer finds a null pointer under its name.
constexpr const char *preamble = R"(enum { unspill_marks = 0 };
int unspill_take(__global uint *marks, int fork, int side) {
  if (marks && !marks[2 * fork + side])
    marks[2 * fork + side] = 1;
  return side;
}
)";

} // namespace

bool Marker::canMark(const Arm &arm) {
  if (const auto *choice = dyn_cast<ConditionalOperator>(arm.fork))
    return choice->getQuestionLoc().isFileID();
  if (const auto *label = dyn_cast<SwitchCase>(arm.fork))
    return label->getColonLoc().isFileID();
  return arm.fork->getBeginLoc().isFileID();
}

Spot Marker::endOf(SourceLocation token) const {
  const SourceManager &sources = code.unit().sources();
  SourceLocation last = sources.getExpansionRange(token).getEnd();
  Spot spot = code.spotOf(last);
  spot.offset += Lexer::MeasureTokenLength(last, sources, code.unit().ast().getLangOpts());
  return spot;
}

void Marker::open(SourceLocation token, const std::string &text) {
  auto [header, offset] = code.spotOf(token);
  changes[header][offset].text += text;
}

void Marker::close(SourceLocation token, const std::string &text) {
  auto [header, offset] = endOf(token);
  changes[header][offset].text.insert(0, text);
}

unsigned Marker::mark(const Arm &arm) {
  auto [fork, isNew] = forks.try_emplace(arm.fork, forks.size());
  std::string call = llvm::formatv(" unspill_take(unspill_marks, {0}, ", fork->second);
  if (const auto *label = dyn_cast<SwitchCase>(arm.fork)) {
    close(label->getColonLoc(), call + "1);");
  } else if (isNew) {
    open(arm.condition->getBeginLoc(), call + "!!(");
    close(arm.condition->getEndLoc(), "))");
  }
  return (2 * fork->second) + arm.side;
}

void Marker::passBufferTo(const FunctionDecl *function) {
  auto isWrittenOut = [](const FunctionDecl *declaration) {
    FunctionTypeLoc type = declaration->getFunctionTypeLoc();
    return type && type.getLParenLoc().isFileID() && type.getRParenLoc().isFileID();
  };
  // The macro would break the calls of the name's other overloads.
  if (!llvm::all_of(function->redecls(), isWrittenOut) || function->hasAttr<OverloadableAttr>())
    return;
  const std::string parameter = "__global uint *unspill_marks";
  for (const FunctionDecl *declaration : function->redecls()) {
    FunctionTypeLoc type = declaration->getFunctionTypeLoc();
    open(declaration->getLocation(), "(");
    open(type.getLParenLoc(), ")");
    if (function->param_empty()) {
      auto [header, offset] = endOf(type.getLParenLoc());
      changes[header][offset] = {code.spotOf(type.getRParenLoc()).offset - offset, parameter};
    } else {
      open(type.getRParenLoc(), ", " + parameter);
    }
  }
  std::string names;
  for (unsigned index = 0; index < function->getNumParams(); ++index)
    names += llvm::formatv("p{0}, ", index);
  macros += llvm::formatv("#define {0}({1}) {0}({2}unspill_marks)\n", function->getName(),
                          StringRef(names).drop_back(names.empty() ? 0 : 2), names);
}

Code Marker::assemble(const Build &build, const Files &version, Assembler &assembler) const {
  auto edited = [&](std::string text, const std::string &header) {
    if (auto own = changes.find(header); own != changes.end())
      for (const auto &[offset, change] : llvm::reverse(own->second))
        text.replace(offset, change.length, change.text);
    return text;
  };
  Files headers = version;
  for (const std::string &header : llvm::make_first_range(changes))
    if (!header.empty())
      headers[header] = edited(contentsIn(version, header), header);
  Code marked = assembler.assemble(build, headers);
  // Forced includes name the folder of the edited headers, so the text before the pieces may
  // differ.
  const Code plain = assembler.assemble(build, version);
  auto piecesStart = [&](const Code &whole) {
    return std::prev(whole.origins.end(), std::ssize(build.segments))->first;
  };
  marked.source = preamble + macros + marked.source.substr(0, piecesStart(marked)) +
                  edited(plain.source, "").substr(piecesStart(plain));
  return marked;
}

} // namespace unspill::device
