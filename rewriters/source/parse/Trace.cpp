#include "source/parse/Trace.h"

#include "source/parse/Directives.h"

#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace unspill {
namespace {

class CallRecorder : public PPCallbacks {
public:
  CallRecorder(Trace &trace, const Preprocessor &preprocessor)
      : trace(trace), preprocessor(preprocessor) {}

  void MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange range,
                    const MacroArgs *) override {
    const SourceManager &sources = preprocessor.getSourceManager();
    const auto [file, start] = sources.getDecomposedExpansionLoc(name.getLocation());
    if (file != sources.getMainFileID() || preprocessor.isParsingIfOrElifDirective())
      return;
    const SourceLocation last = range.getEnd().isFileID()
                                    ? range.getEnd()
                                    : sources.getExpansionRange(range.getEnd()).getEnd();
    const unsigned end = sources.getFileOffset(last) +
                         Lexer::MeasureTokenLength(last, sources, preprocessor.getLangOpts());
    const MacroInfo *macro = definition.getMacroInfo();
    if (name.getLocation().isFileID()) {
      if (trace.outermost.empty() || start >= trace.calls[trace.outermost.back()].range.end)
        trace.outermost.push_back(trace.calls.size());
      trace.calls.push_back({{start, end}, name.getIdentifierInfo(), macro});
    }
    if (trace.outermost.empty())
      return;
    // A macro may expand to the name of another, whose arguments follow in the text.
    MacroCall &outer = trace.calls[trace.outermost.back()];
    outer.range.end = std::max(outer.range.end, end);
    // What an assertion prints may follow the new text.
    outer.pastes |= !isDiagnostic(name.getIdentifierInfo()->getName()) &&
                    llvm::any_of(macro->tokens(), [](const Token &token) {
                      return token.isOneOf(tok::hash, tok::hashhash);
                    });
    if (!llvm::is_contained(outer.reaches, name.getIdentifierInfo()))
      outer.reaches.push_back(name.getIdentifierInfo());
  }

private:
  Trace &trace;
  const Preprocessor &preprocessor;
};

} // namespace

void Trace::attach(Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<CallRecorder>(*this, preprocessor));
}

void Trace::record(const Token &token, const SourceManager &sources) {
  if (token.isAnnotation() || token.getLocation().isInvalid())
    return;
  const SourceLocation location = token.getLocation();
  const auto [file, expansion] = sources.getDecomposedExpansionLoc(location);
  if (file == sources.getMainFileID())
    tokens.push_back(
        {location, token.getKind(), expansion,
         location.isFileID() ? expansion : sources.getFileOffset(sources.getFileLoc(location))});
}

llvm::SmallVector<const MacroCall *, 2> Trace::callsAround(Range range) const {
  llvm::SmallVector<const MacroCall *, 2> around;
  const auto after = llvm::partition_point(
      outermost, [&](unsigned index) { return calls[index].range.begin <= range.begin; });
  if (after == outermost.begin())
    return around;
  for (size_t i = after[-1], end = after == outermost.end() ? calls.size() : *after; i < end; ++i)
    if (calls[i].range.contains(range) && calls[i].range.contains(range.begin))
      around.push_back(&calls[i]);
  return around;
}

const MacroCall *Trace::callAt(unsigned offset) const {
  const auto around = callsAround({offset, offset + 1});
  return !around.empty() && around.back()->range.begin == offset ? around.back() : nullptr;
}

llvm::ArrayRef<ExpandedToken> Trace::tokensIn(Range range) const {
  const auto from = [&](unsigned offset) {
    return std::to_address(llvm::partition_point(
        tokens, [&](const ExpandedToken &t) { return t.expansion < offset; }));
  };
  return {from(range.begin), from(range.end)};
}

unsigned Trace::timesExpanded(Range range) const {
  const auto around = callsAround(range);
  unsigned runs = 0;
  bool inside = false;
  for (const ExpandedToken &token : tokensIn(around.empty() ? range : around.front()->range)) {
    runs += !inside && range.contains(token.offset);
    inside = range.contains(token.offset);
  }
  return runs;
}

} // namespace unspill
