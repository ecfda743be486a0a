#include "rules/custom/Matchers.h"

#include "analysis/uniformity/Uniformity.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/ASTMatchers/Dynamic/Parser.h>

using namespace clang;
namespace dynamic = ast_matchers::dynamic;
namespace matching = ast_matchers::internal;

namespace unspill {
namespace {

template <class Node> class Predicate : public matching::SingleNodeMatcherInterface<Node> {
public:
  explicit Predicate(std::function<bool(const Node &)> test) : test(std::move(test)) {}
  bool matchesNode(const Node &node) const override { return test(node); }

private:
  std::function<bool(const Node &)> test;
};

template <class Node> matching::DynTypedMatcher where(std::function<bool(const Node &)> test) {
  return matching::Matcher<Node>(new Predicate<Node>(std::move(test)));
}

/// Clang's matchers and ours.
class Vocabulary : public dynamic::Parser::RegistrySema {
public:
  /// Both may be null for a matcher that is only checked.
  Vocabulary(const Unit *unit, std::function<const Uniformity &()> uniformity)
      : unit(unit), uniformity(std::move(uniformity)) {}

  std::optional<dynamic::MatcherCtor> lookupMatcherCtor(StringRef name) override {
    const auto *own = llvm::find(Names, name);
    return own == Names.end() ? RegistrySema::lookupMatcherCtor(name) : handleOf(*own);
  }
  bool isBuilderMatcher(dynamic::MatcherCtor handle) const override {
    return nameOf(handle).empty() && RegistrySema::isBuilderMatcher(handle);
  }
  ASTNodeKind nodeMatcherType(dynamic::MatcherCtor handle) const override {
    return nameOf(handle).empty() ? RegistrySema::nodeMatcherType(handle) : ASTNodeKind();
  }
  dynamic::VariantMatcher actOnMatcherExpression(dynamic::MatcherCtor handle,
                                                 dynamic::SourceRange range, StringRef binding,
                                                 ArrayRef<dynamic::ParserValue> arguments,
                                                 dynamic::Diagnostics *errors) override;

  std::vector<std::string> bound;

private:
  static constexpr std::array<StringRef, 4> Names = {"isKernel", "isUniform", "isReachedByAll",
                                                     "hasAddressSpace"};
  // The parser only hands these back, and the type that they point to is private to Clang.
  static dynamic::MatcherCtor handleOf(const StringRef &name) {
    return reinterpret_cast<dynamic::MatcherCtor>(&name);
  }
  static StringRef nameOf(dynamic::MatcherCtor handle) {
    const auto *own =
        llvm::find_if(Names, [&](const StringRef &n) { return handleOf(n) == handle; });
    return own == Names.end() ? "" : *own;
  }
  dynamic::VariantMatcher hasAddressSpace(const dynamic::ParserValue &argument,
                                          dynamic::Diagnostics *errors);

  const Unit *unit;
  std::function<const Uniformity &()> uniformity;
};

dynamic::VariantMatcher Vocabulary::hasAddressSpace(const dynamic::ParserValue &argument,
                                                    dynamic::Diagnostics *errors) {
  const std::string space =
      argument.Value.isString() ? StringRef(argument.Value.getString()).ltrim('_').str() : "";
  static constexpr std::array<StringRef, 5> Spaces = {"private", "local", "global", "constant",
                                                      "generic"};
  const auto *found = llvm::find(Spaces, space);
  if (found == Spaces.end()) {
    errors->addError(argument.Range, dynamic::Diagnostics::ET_RegistryWrongArgType)
        << 1 << R"("private"|"local"|"global"|"constant"|"generic")" << argument.Text;
    return {};
  }
  const auto has = [this, wanted = Space(found - Spaces.begin())](QualType type) {
    return languageOf(*unit).spaceOf(type) == wanted;
  };
  return dynamic::VariantMatcher::PolymorphicMatcher(
      {where<ValueDecl>([has](const ValueDecl &decl) { return has(decl.getType()); }),
       where<Expr>([has](const Expr &expr) { return expr.isLValue() && has(expr.getType()); }),
       where<QualType>([has](const QualType &type) { return !type.isNull() && has(type); })});
}

dynamic::VariantMatcher Vocabulary::actOnMatcherExpression(dynamic::MatcherCtor handle,
                                                           dynamic::SourceRange range,
                                                           StringRef binding,
                                                           ArrayRef<dynamic::ParserValue> arguments,
                                                           dynamic::Diagnostics *errors) {
  if (!binding.empty())
    bound.push_back(binding.str());
  const StringRef name = nameOf(handle);
  if (name.empty())
    return RegistrySema::actOnMatcherExpression(handle, range, binding, arguments, errors);
  const size_t expected = name == "hasAddressSpace" ? 1 : 0;
  if (arguments.size() != expected) {
    errors->addError(range, dynamic::Diagnostics::ET_RegistryWrongArgCount)
        << expected << arguments.size();
    return {};
  }
  if (!binding.empty()) {
    errors->addError(range, dynamic::Diagnostics::ET_RegistryNotBindable);
    return {};
  }
  if (name == "hasAddressSpace")
    return hasAddressSpace(arguments.front(), errors);
  return dynamic::VariantMatcher::SingleMatcher(
      name == "isKernel" ? where<FunctionDecl>(isKernel)
      : name == "isUniform"
          ? where<Expr>([this](const Expr &expr) { return uniformity().isUniform(&expr); })
          : where<Stmt>([this](const Stmt &node) { return uniformity().isReachedByAll(&node); }));
}

size_t offsetOf(StringRef text, dynamic::SourceLocation location) {
  size_t start = 0;
  for (unsigned line = 1; line < location.Line; ++line)
    start = text.find('\n', start) + 1;
  return start + std::max(location.Column, 1U) - 1;
}

} // namespace

MatcherCheck checkMatcher(StringRef matcher) {
  Vocabulary vocabulary(nullptr, nullptr);
  dynamic::Diagnostics errors;
  StringRef rest = matcher.rtrim();
  const size_t blanks = rest.size() - rest.ltrim().size();
  rest = rest.ltrim();
  const auto parsed = dynamic::Parser::parseMatcherExpression(rest, &vocabulary, &errors);
  if (!errors.errors().empty()) {
    const std::string all = errors.toString();
    StringRef first = StringRef(all).split('\n').first;
    first.consume_front("Candidate 1: ");
    return {{},
            first.ltrim("0123456789: ").str(),
            blanks + offsetOf(matcher.ltrim(), errors.errors()[0].Messages[0].Range.Start)};
  }
  if (!rest.trim().empty())
    return {{}, "there is more after the matcher", size_t(rest.ltrim().data() - matcher.data())};
  if (!parsed || !(parsed->canConvertTo<Stmt>() || parsed->canConvertTo<Decl>()))
    return {{}, "it must match statements, expressions or declarations"};
  return {vocabulary.bound};
}

std::vector<Match> findMatches(const Unit &unit, StringRef matcher, const FunctionDecl &function,
                               const GroupSize &size) {
  std::optional<Uniformity> uniformity;
  Vocabulary vocabulary(&unit, [&]() -> const Uniformity & {
    return uniformity ? *uniformity : uniformity.emplace(unit, function, size, Purpose::Proof);
  });
  dynamic::Diagnostics errors;
  matcher = matcher.trim();
  const auto parsed = dynamic::Parser::parseMatcherExpression(matcher, &vocabulary, &errors);

  ast_matchers::internal::CollectMatchesCallback collected;
  ast_matchers::MatchFinder finder;
  finder.addDynamicMatcher(*parsed, &collected);
  ASTContext &ast = function.getASTContext();
  // Else hasAncestor would index every header.
  ast.setTraversalScope({const_cast<FunctionDecl *>(&function)});
  std::vector<Match> matches;
  const auto visit = [&](const auto *node) {
    const auto erased = DynTypedNode::create(*node);
    finder.match(erased, ast);
    for (const ast_matchers::BoundNodes &nodes : std::exchange(collected.Nodes, {}))
      matches.push_back({erased, nodes.getMap()});
  };
  visit(&function);
  llvm::for_each(function.parameters(), visit);
  forEach(function.getBody(), [&](const Stmt *node) {
    visit(node);
    if (const auto *statement = dyn_cast<DeclStmt>(node))
      llvm::for_each(statement->decls(), visit);
  });
  ast.setTraversalScope({ast.getTranslationUnitDecl()});
  return matches;
}

} // namespace unspill
