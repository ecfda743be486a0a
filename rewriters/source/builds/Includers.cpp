#include "source/builds/Includers.h"

#include "source/builds/Macros.h"
#include "source/parse/Walk.h"

using namespace clang;

namespace unspill {
namespace {

/// The includers' definitions of `name` that this build has not read.
SmallVector<const Directive *> foreignDefinitionsOf(const Unit &unit, StringRef name) {
  const Context &context = *unit.parsed().context;
  SmallVector<const Directive *> found;
  for (const unsigned index : context.includers->definitions.lookup(name)) {
    const Directive &foreign = context.includers->all[index];
    bool isRead = false;
    unit.macros().forEachDefinition(name, [&](Macros::Position position, const Directive &own) {
      std::string line =
          unit.macros().files()[position.file].text.slice(own.range.begin, own.range.end).str();
      std::erase(line, '\r');
      isRead |=
          line == StringRef(context.includersText).slice(foreign.range.begin, foreign.range.end);
    });
    if (!isRead)
      found.push_back(&foreign);
  }
  return found;
}

/// Whether expanding the definition can give one of `names`.
bool reaches(const Unit &unit, const Directive &definition, const llvm::StringSet<> &names) {
  const Directives &includers = *unit.parsed().context->includers;
  llvm::SetVector<StringRef> words(definition.mentions.begin(), definition.mentions.end());
  for (size_t next = 0; next < words.size(); ++next) {
    if (names.contains(words[next]))
      return true;
    for (const unsigned index : includers.definitions.lookup(words[next]))
      words.insert_range(includers.all[index].mentions);
  }
  return false;
}

} // namespace

Outcome checkIncluders(const Unit &unit, const FunctionDecl &function, const Dependencies &needs,
                       ArrayRef<Word> added) {
  if (unit.parsed().context->includersText.empty())
    return std::nullopt;
  const Macros &macros = unit.macros();
  // An arm that this build skips may use the macros of the includers that take it.
  llvm::StringSet<> written, skipped, own;
  for (const Word &word : macros.main().wordsIn(unit.extent(function.getSourceRange()))) {
    const bool isRead = unit.trace().timesExpanded({word.offset, word.offset + 1}) > 0;
    if (written.insert(word.text).second && !isRead)
      skipped.insert(word.text);
    else if (isRead)
      skipped.erase(word.text);
  }
  for (const Word &word : added)
    if (!written.contains(word.text))
      own.insert(word.text);
  for (const ParmVarDecl *parameter : function.parameters())
    own.insert(parameter->getName());
  forEachVariable(function.getBody(), [&](const VarDecl *local) { own.insert(local->getName()); });

  for (const StringRef word : std::set(needs.words.keys().begin(), needs.words.keys().end()))
    for (const Directive *definition : foreignDefinitionsOf(unit, word)) {
      const bool isOption = macros.kindOf(word) == Macros::Kind::Open || skipped.contains(word);
      if (!isOption || reaches(unit, *definition, own))
        return Refusal{unit.place(function.getLocation()),
                       "a file that includes this one gives '" + word.str() + "' another meaning",
                       "move the function to the files that call it"};
    }
  return std::nullopt;
}

} // namespace unspill
