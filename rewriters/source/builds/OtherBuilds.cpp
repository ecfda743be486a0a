#include "source/builds/OtherBuilds.h"

#include "source/builds/Dependencies.h"
#include "source/builds/Includers.h"
#include "source/builds/Options.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill {
namespace {

/// Nothing stands for "undefined".
using Definition = std::optional<std::string>;

void define(OtherBuild &other, const std::string &macro, const Definition &text) {
  other.build.options.push_back("-U" + macro);
  if (text)
    other.build.options.push_back("-D" + macro + "=" + *text);
  other.title += " " + (!text ? "-U" + macro : "-D" + macro + (*text == "1" ? "" : "=" + *text));
}

const MacroInfo *definitionOf(const Unit &unit, StringRef macro) {
  return unit.preprocessor().getMacroInfo(&unit.ast().Idents.get(macro));
}

std::string bodyOf(const Unit &unit, const MacroInfo &macro) {
  return llvm::join(
      llvm::map_range(macro.tokens(),
                      [&](const Token &t) { return unit.preprocessor().getSpelling(t); }),
      " ");
}

/// Whether its expansion can be told from its arguments in the tree.
bool leavesATrace(const MacroInfo &macro) {
  const auto isOwn = [&](const Token &token) {
    return !token.getIdentifierInfo() || macro.getParameterNum(token.getIdentifierInfo()) < 0;
  };
  return !macro.tokens_empty() && isOwn(macro.tokens().front()) && isOwn(macro.tokens().back()) &&
         macro.tokens().front().isOneOf(tok::l_paren, tok::identifier);
}

Outcome checkModelled(const Unit &unit, const FunctionDecl &function, const Dependencies &needs) {
  const auto refuse = [&](SourceLocation location, const std::string &name) {
    return Refusal{unit.place(location),
                   "other builds may give '" + name + "' any meaning, and it is more than a value",
                   unit.parsed().context->varying.empty() ? ListBuildsCure : ""};
  };
  const Frontend &frontend = *unit.parsed().context->frontend;
  for (const Options::Unmodelled &use : unit.options().unmodelled) {
    const auto *owner = dyn_cast<FunctionDecl>(use.owner);
    if (owner && !frontend.runsOnDevice(*owner))
      continue;
    if (use.name.empty() && needs.declarations.contains(use.owner))
      return unit.checkIsKnown(*owner);
    if (needs.declarations.contains(use.owner) &&
        !(unit.parsed().context->search.areAllListed &&
          unit.macros().kindOf(use.name) == Macros::Kind::Number))
      return refuse(use.location, use.name);
  }
  for (const StringRef word : needs.words.keys()) {
    if (unit.macros().kindOf(word) < Macros::Kind::Number)
      continue;
    // A guard could test only one of its values.
    unsigned definitions = 0;
    const MacroInfo *macro = nullptr;
    for (const MacroDirective *history =
             unit.preprocessor().getLocalMacroDirectiveHistory(&unit.ast().Idents.get(word));
         history; history = history->getPrevious())
      if (isa<DefMacroDirective>(history)) {
        macro = history->getMacroInfo();
        definitions += unit.isInText(history->getLocation()) && !unit.trace().tokens.empty() &&
                       unit.offset(history->getLocation()) > unit.trace().tokens[0].expansion &&
                       history->getPrevious();
      }
    if (macro && (definitions > 0 || (macro->isFunctionLike() && !leavesATrace(*macro))))
      return refuse(function.getLocation(), word.str());
  }
  return std::nullopt;
}

class Enumerator {
public:
  Enumerator(const Unit &unit, const Frontend &frontend, const Build &home,
             const Dependencies &needs)
      : unit(unit), macros(unit.macros()), frontend(frontend), needs(needs), base{home, "with"} {}

  Outcome findChoices();
  Outcome addCombinations(const Place &place, std::vector<OtherBuild> &builds);
  void addSamples(std::vector<OtherBuild> &builds) const;
  void addArms(std::vector<InactiveArm> &arms) const;

private:
  /// The macros of a test that build options can set, and the numbers that it could involve.
  struct Inputs {
    std::set<std::string> free;
    std::set<std::int64_t> numbers;
    bool computes = false;
  };
  Inputs inputsOf(const Directive &test) const;
  Definition current(const std::string &macro) const;

  const Unit &unit;
  const Macros &macros;
  const Frontend &frontend;
  const Dependencies &needs;
  OtherBuild base;
  std::map<std::string, std::set<Definition>> choices;
  /// The tests for which no few values stand. Each is taken both ways, whatever the others say.
  std::set<std::string> computedTests;
};

Enumerator::Inputs Enumerator::inputsOf(const Directive &test) const {
  Inputs inputs{{}, {test.numbers.begin(), test.numbers.end()}, test.computes};
  llvm::SetVector<StringRef> names(test.mentions.begin(), test.mentions.end());
  for (size_t next = 0; next < names.size(); ++next) {
    const StringRef name = names[next];
    const MacroInfo *macro = definitionOf(unit, name);
    if (std::int64_t value = 0; macro && llvm::to_integer(bodyOf(unit, *macro), value) &&
                                macros.kindOf(name) == Macros::Kind::Fixed)
      inputs.numbers.insert(value);
    bool isFree = !(frontend.isSettled(name) && !test.testsValue);
    macros.forEachDefinition(name, [&](Macros::Position position, const Directive &definition) {
      const auto around = macros.conditionalsOver(position);
      isFree &=
          macros.varies(position) || (!around.empty() && !around.front().second->isIncludeGuard);
      names.insert_range(definition.mentions);
      inputs.computes |= definition.computes && !definition.isNumber;
      if (!macros.isDefault(position, definition))
        inputs.numbers.insert(definition.numbers.begin(), definition.numbers.end());
    });
    const bool isConstant = macro && unit.sources().isInSystemHeader(macro->getDefinitionLoc()) &&
                            macros.kindOf(name) == Macros::Kind::Fixed && test.testsValue;
    if (isFree && !isConstant)
      inputs.free.insert(name.str());
  }
  return inputs;
}

/// What this build gives the macro before the text is read.
Definition Enumerator::current(const std::string &name) const {
  const MacroDirective *first = nullptr;
  for (const MacroDirective *history =
           unit.preprocessor().getLocalMacroDirectiveHistory(&unit.ast().Idents.get(name));
       history && !first; history = history->getPrevious())
    if (const SourceLocation at = history->getLocation();
        unit.sources().isWrittenInCommandLineFile(at) ||
        unit.sources().isWrittenInBuiltinFile(at) || unit.sources().isInSystemHeader(at))
      first = history;
  return isa_and_nonnull<DefMacroDirective>(first)
             ? Definition(bodyOf(unit, *first->getMacroInfo()))
             : std::nullopt;
}

Outcome Enumerator::findChoices() {
  for (const auto &[file, conditional] : needs.conditionals)
    for (const auto &[index, arm] : conditional->arms) {
      const Directive &test = macros.files()[file].directives->all[index];
      const Inputs inputs = inputsOf(test);

      if (file != 0 && inputs.computes && !inputs.free.empty())
        return Refusal{Origin{0},
                       "an included file computes with '" + *inputs.free.begin() +
                           "' in an #if, so its builds cannot be listed",
                       ListBuildsCure};
      const StringRef text = macros.files()[file].text.slice(test.range.begin, test.range.end);
      const bool orders = text.contains('<') || text.contains('>');
      // No few numbers stand for a character, or for one option's relation to another.
      const bool isComputed = file == 0 && !inputs.free.empty() &&
                              (inputs.computes || text.contains('\'') ||
                               (inputs.free.size() > 1 && (orders || test.comparesNames)));
      if (isComputed)
        computedTests.insert(text.str());
      for (const std::string &macro : inputs.free) {
        std::set<Definition> &values = choices[macro];
        values.insert(current(macro));
        if (test.testsDefinition && !frontend.isSettled(macro)) {
          const MacroInfo *fallback = definitionOf(unit, macro);
          values.insert(
              {std::nullopt, current(macro).value_or(fallback && fallback->isObjectLike() &&
                                                             !fallback->tokens_empty()
                                                         ? bodyOf(unit, *fallback)
                                                         : "1")});
        }
        if (!test.testsValue || isComputed)
          continue;
        std::set<std::int64_t> numbers = inputs.numbers;
        if (numbers.empty() || test.mentions.size() > numbers.size())
          numbers.insert(0);
        for (const std::int64_t number : numbers) {
          values.insert(std::to_string(number));
          if (orders && (number > 0 || text.contains('<') || text.contains(">=")))
            values.insert(std::to_string(number - 1));
          if (orders || number == *numbers.rbegin())
            values.insert(std::to_string(number + 1));
        }
      }
    }
  return std::nullopt;
}

Outcome Enumerator::addCombinations(const Place &place, std::vector<OtherBuild> &builds) {
  // A rewrite holds for every value of an opaque option, so the other builds keep this one's.
  for (const StringRef word : needs.words.keys())
    if (const MacroInfo *macro = definitionOf(unit, word);
        macro && macro->isObjectLike() && unit.options().values.contains(word) &&
        macros.kindOf(word) == Macros::Kind::Open && !choices.contains(word.str()) &&
        !current(word.str()))
      base.build.options.push_back("-D" + word.str() + "=" + bodyOf(unit, *macro));

  size_t count = size_t{1} << std::min<size_t>(computedTests.size(), 31);
  std::vector<std::string> names(computedTests.begin(), computedTests.end());
  const size_t most = unit.parsed().context->search.mostBuilds;
  for (const auto &[macro, values] : choices) {
    count = std::min(count, most + 1) * values.size();
    if (values.size() > 1)
      names.push_back(macro);
  }
  if (count > most)
    return Refusal{place,
                   "its code depends on too many combinations of options to look at, such as " +
                       llvm::join(ArrayRef(names).take_front(3), ", "),
                   ListBuildsCure};

  std::vector<OtherBuild> all{base};
  for (const auto &[macro, values] : choices) {
    for (const size_t index : llvm::seq(all.size()))
      for (const Definition &value : values)
        if (value != current(macro)) {
          OtherBuild other = all[index];
          define(other, macro, value);
          all.push_back(std::move(other));
        }
  }
  for (const std::string &test : computedTests)
    for (const size_t index : llvm::seq(all.size())) {
      all[index].build.forced[test] = false;
      OtherBuild other = all[index];
      other.build.forced[test] = true;
      other.title += " '" + test + "' true";
      all.push_back(std::move(other));
    }
  if (!computedTests.empty())
    all.front().title += " '" + *computedTests.begin() + "' false";
  llvm::append_range(builds, llvm::drop_begin(all, computedTests.empty()));
  return std::nullopt;
}

void Enumerator::addSamples(std::vector<OtherBuild> &builds) const {
  for (const StringRef word : std::set(needs.words.keys().begin(), needs.words.keys().end())) {
    const MacroInfo *macro =
        macros.kindOf(word) == Macros::Kind::Open ? definitionOf(unit, word) : nullptr;
    if (!macro || macro->isFunctionLike() || unit.options().values.contains(word))
      continue;
    const bool isType = unit.options().types.contains(word);
    if (!isType && !macro->tokens_empty() && !macro->tokens()[0].getIdentifierInfo())
      continue;
    for (const StringRef sample : isType ? frontend.sampleTypes() : frontend.sampleQualifiers())
      if (sample != bodyOf(unit, *macro))
        define(builds.emplace_back(base), word.str(), sample.str());
  }
}

void Enumerator::addArms(std::vector<InactiveArm> &arms) const {
  const Directives &text = macros.main();
  const auto force = [&](const Conditional &conditional, unsigned offset, InactiveArm &arm) {
    for (const auto &[index, range] : conditional.arms) {
      const Directive &test = text.all[index];
      const StringRef line = unit.text().str().slice(test.range.begin, test.range.end);
      if (range.begin <= offset && !line.ends_with("else"))
        arm.forced.build.forced[line.str()] = offset <= range.end;
      arm.isReachable |= range.begin <= offset && !inputsOf(test).free.empty();
    }
  };

  for (const auto &[file, conditional] : needs.conditionals)
    for (const auto &[index, range] : conditional->arms) {
      if (file != 0 || macros.takes(range))
        continue;
      const Directive &test = text.all[index];
      InactiveArm &arm = arms.emplace_back(range, base);
      arm.forced.title =
          "that takes '" + unit.text().str().slice(test.range.begin, test.range.end).str() + "'";
      force(*conditional, range.begin, arm);
      bool isReachable = arm.isReachable;
      for (const Conditional *outer : text.conditionalsAround(conditional->range.begin))
        if (const Range *branch = text.branchAround(conditional->range.begin);
            branch && !macros.takes(*branch)) {
          arm.isReachable = false;
          force(*outer, range.begin, arm);
          isReachable &= arm.isReachable;
        }
      arm.isReachable = isReachable;
    }
}

} // namespace

Outcome checkOptionsAreModelled(const Unit &unit, const FunctionDecl &function) {
  return checkModelled(unit, function, dependenciesOf(unit, function, {}));
}

Outcome findOtherBuilds(const Unit &unit, const FunctionDecl &function, ArrayRef<Word> added,
                        const Build &home, const Program &program, const Frontend &frontend,
                        OtherBuilds &found) {
  const Dependencies needs = dependenciesOf(unit, function, added);
  if (auto refusal = checkModelled(unit, function, needs))
    return refusal;
  if (auto refusal = checkIncluders(unit, function, needs, added))
    return refusal;
  for (const BuildOptions &options : program.builds)
    if (options != home.options)
      found.builds.push_back(
          {{options},
           options.empty() ? "with no options" : "with " + llvm::join(options, " "),
           true});
  for (const auto [index, instance] :
       llvm::drop_begin(llvm::enumerate(unit.instancesOf(function)))) {
    std::string title;
    llvm::raw_string_ostream out(title);
    instance->getNameForDiagnostic(out << "of ", unit.ast().getPrintingPolicy(),
                                   /*Qualified=*/true);
    found.builds.push_back({{home.options, {}, static_cast<unsigned>(index)}, title, true});
  }
  if (found.builds.size() > program.builds.size() + unit.parsed().context->search.mostBuilds)
    return Refusal{unit.place(function.getLocation()), "it has too many instantiations to look at",
                   "raise max-other-builds"};
  if (unit.parsed().context->search.areAllListed)
    return std::nullopt;

  Enumerator enumerator(unit, frontend, home, needs);
  if (auto refusal = enumerator.findChoices())
    return refusal;
  if (auto refusal = enumerator.addCombinations(unit.place(function.getLocation()), found.builds))
    return refusal;
  enumerator.addSamples(found.builds);
  for (auto &[title, options] : frontend.otherDialects(home.options, unit))
    found.builds.push_back({{std::move(options)}, title, /*isListed=*/false, /*isDialect=*/true});
  enumerator.addArms(found.arms);
  return std::nullopt;
}

} // namespace unspill
