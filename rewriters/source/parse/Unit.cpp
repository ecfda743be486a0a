#include "source/parse/Unit.h"

#include "source/builds/Macros.h"
#include "source/builds/Options.h"
#include "source/parse/Frontend.h"
#include "source/text/Comments.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill {

namespace {

/// Grows with the numbers and the types that a function is instantiated for.
std::uint64_t weightOf(const FunctionDecl &function) {
  std::uint64_t weight = 1;
  const auto add = [&](const TemplateArgumentList &arguments) {
    for (const TemplateArgument &argument : arguments.asArray())
      if (argument.getKind() == TemplateArgument::Integral)
        weight *= argument.getAsIntegral().getLimitedValue(UINT16_MAX) + 1;
      else if (argument.getKind() == TemplateArgument::Type && argument.getAsType()->isScalarType())
        weight *= function.getASTContext().getTypeSizeInChars(argument.getAsType()).getQuantity();
  };
  if (const TemplateArgumentList *own = function.getTemplateSpecializationArgs())
    add(*own);
  if (const auto *outer = dyn_cast<ClassTemplateSpecializationDecl>(function.getDeclContext()))
    add(outer->getTemplateArgs());
  return weight;
}

} // namespace

Unit::Unit(std::unique_ptr<Parse> parsed) : parse(std::move(parsed)) {
  for (const Decl *decl : parse->declarations)
    if (const auto *function = dyn_cast<FunctionDecl>(decl);
        function && function->doesThisDeclarationHaveABody() && function->getBody() &&
        !function->isDefaulted() && !isa<CXXConstructorDecl, CXXDestructorDecl>(function) &&
        parse->context->frontend->runsOnDevice(*function))
      instances[function->getBody()->getBeginLoc()].push_back(function);
  for (auto &[start, all] : instances) {
    std::ranges::stable_sort(all, std::greater(),
                             [](const FunctionDecl *one) { return weightOf(*one); });
    defined.push_back(all[parse->instance < all.size() ? parse->instance : 0]);
    byName[defined.back()->getNameAsString()].push_back(defined.back());
  }
  ownMacros = std::make_unique<Macros>(*this);
  ownOptions = std::make_unique<Options>(*this);
}

ArrayRef<const FunctionDecl *> Unit::instancesOf(const FunctionDecl &function) const {
  const auto *found = instances.find(function.getBody()->getBeginLoc());
  return found == instances.end() ? ArrayRef<const FunctionDecl *>() : found->second;
}

std::vector<const FunctionDecl *> Unit::reachedFunctions() const {
  std::vector<const FunctionDecl *> all;
  for (const Decl *decl : options().reached)
    if (const auto *function = dyn_cast<FunctionDecl>(decl);
        function && function->doesThisDeclarationHaveABody() && function->getBody())
      all.push_back(function);
  return all;
}

std::vector<const Decl *> Unit::allDeclarations() const {
  const TranslationUnitDecl *all = ast().getTranslationUnitDecl();
  return ast().getLangOpts().CPlusPlus
             ? options().reached
             : std::vector<const Decl *>(all->decls_begin(), all->decls_end());
}

Outcome Unit::checkIsKnown(const FunctionDecl &function) const {
  for (const Options::Unmodelled &use : options().unmodelled)
    if (use.owner == &function && use.name.empty())
      return Refusal{place(use.location), "unspill does not follow this construct of C++",
                     "write it with plain statements and expressions"};
  return std::nullopt;
}

bool Unit::namesTemplateParameter(SourceRange range) const {
  return options().namesParameter(range);
}

bool Unit::restsOnBuild(SourceRange range) const { return options().restsOnBuild(range); }

bool Unit::isDeclared(StringRef name) const {
  IdentifierInfo &identifier = ast().Idents.get(name);
  if (!ast().getLangOpts().CPlusPlus)
    return identifier.getFETokenInfo();
  // In C++ the identifier also leads to the members of namespaces and classes.
  return !ast().getTranslationUnitDecl()->lookup(&identifier).empty();
}

SourceLocation Unit::startOf(const Decl &decl) const {
  if (!ast().getLangOpts().CPlusPlus)
    return decl.getBeginLoc();
  const ArrayRef<ExpandedToken> before = tokensIn({0, offset(decl.getBeginLoc())});
  SourceLocation start = decl.getBeginLoc();
  for (const ExpandedToken &token : llvm::reverse(before)) {
    if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, token.kind))
      break;
    start = token.location;
  }
  return start;
}

Unit::~Unit() = default;

std::optional<Option> Unit::optionAt(const Stmt *node) const {
  const auto *value = dyn_cast<OpaqueValueExpr>(node);
  return value ? options().at(value) : std::nullopt;
}

bool Unit::mayBeAnyValue(StringRef name) const {
  return options().values.contains(name) && !options().constants.contains(name);
}

bool Unit::isGeneric(TypeLoc type) const { return options().setsType(type); }

bool Unit::mayHaveUnseenCallers(const FunctionDecl &function) const {
  return isShared() || parse->context->calledElsewhere.contains(identifierOf(&function)) ||
         macros().isNamedUnseen(identifierOf(&function)) || isa<CXXMethodDecl>(function) ||
         (options().choosesCallee && !function.isExternallyVisible());
}

bool Unit::isNamedElsewhere(const FunctionDecl &function,
                            llvm::DenseSet<SourceLocation> uses) const {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  for (const FunctionDecl *declaration : (pattern ? pattern : &function)->redecls())
    uses.insert(declaration->getLocation());
  const StringRef name = identifierOf(&function);
  const auto isOther = [&](const ExpandedToken &token) {
    SmallString<32> buffer;
    return token.kind == tok::identifier && !uses.contains(token.location) &&
           Lexer::getSpelling(sources().getSpellingLoc(token.location), buffer, sources(),
                              ast().getLangOpts()) == name;
  };
  llvm::DenseSet<SourceLocation> inHeaders;
  for (const SourceLocation use : uses)
    if (!isInText(sources().getSpellingLoc(use)))
      inHeaders.insert(sources().getSpellingLoc(use));
  size_t written = 0;
  llvm::StringSet<> headers;
  for (const Parse::Inclusion &header : parse->inclusions)
    if (header.text.contains(name) && headers.insert(header.path).second)
      written += llvm::count_if(findWords(header.text, ast().getLangOpts()), [&](Range word) {
        return header.text.slice(word.begin, word.end) == name;
      });
  return written > inHeaders.size() || llvm::any_of(trace().tokens, isOther);
}

bool Unit::mayHaveUnseenUses(const VarDecl &variable) const {
  if (variable.getType().isConstQualified())
    return macros().isConditional(variable.getLocation(), {});
  return !isInText(variable.getLocation()) || macros().isNamedUnseen(variable.getName());
}

DeclId Unit::idOf(const NamedDecl &decl) const {
  // At file scope only functions can share a name, so the rest are found in any arm of an #if.
  if (!isInText(decl.getLocation()) ||
      (!isa<FunctionDecl>(decl) && !decl.getParentFunctionOrMethod()))
    return {0, decl.getNameAsString()};
  const unsigned at = offset(decl.getLocation());
  DeclId id{text().origin(at), decl.getNameAsString()};
  if (isa<FunctionDecl>(decl))
    for (const FunctionDecl *namesake : byName.lookup(id.name)) {
      if (namesake->getLocation() == decl.getLocation())
        break;
      id.rank += text().origin(offset(namesake->getLocation())) == id.origin;
    }
  return id;
}

const FunctionDecl *Unit::function(const DeclId &id) const {
  const auto namesakes = byName.lookup(id.name);
  for (const FunctionDecl *function : namesakes)
    if (idOf(*function) == id)
      return function;
  // The name of a function that a step added is unique, and has no origin of its own.
  const bool isNew = namesakes.size() == 1 && isWritten(namesakes[0]->getLocation()) &&
                     !text().isOriginal(offset(namesakes[0]->getLocation()));
  return isNew ? namesakes[0] : nullptr;
}

void Unit::addToIndex(const Decl *function) const {
  if (!function || !function->getBody() || !index.functions.insert(function).second)
    return;
  index.parents[function->getBody()] = nullptr;
  forEach(function->getBody(), [&](const Stmt *node) {
    for (const Stmt *child : node->children())
      if (child)
        index.parents[child] = node;
    if (mayHaveSideParts(node))
      for (const Stmt *part : sidePartsOf(node))
        index.parents[part] = node;
    if (const auto *name = dyn_cast<DeclRefExpr>(node)) {
      // What a lambda captures is out of sight for the function that it is in.
      if (const auto *variable = dyn_cast<VarDecl>(name->getDecl());
          variable && (!isLambdaCallOperator(cast<DeclContext>(function)) ||
                       !variable->isLocalVarDeclOrParm() ||
                       variable->getDeclContext() == cast<DeclContext>(function)))
        index.uses[variable].push_back(name);
    } else if (const auto *statement = dyn_cast<DeclStmt>(node)) {
      for (const Decl *decl : statement->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl))
          index.declarations[variable] = statement;
    }
  });
}

const Stmt *Unit::parent(const Stmt *node) const {
  if (const auto found = index.parents.find(node); found != index.parents.end())
    return found->second;
  // Index only the function that is asked about: headers can be large.
  const SourceLocation location = sources().getExpansionLoc(node->getBeginLoc());
  const auto addIfAround = [&](const Decl *decl) {
    if (!isa<FunctionDecl>(decl) || !cast<FunctionDecl>(decl)->doesThisDeclarationHaveABody())
      return;
    const Stmt *body = decl->getBody();
    const CharSourceRange range =
        sources().getExpansionRange(body ? body->getSourceRange() : SourceRange());
    if (location.isInvalid() || (range.getBegin() <= location && location <= range.getEnd()))
      addToIndex(decl);
  };
  if (location.isInvalid()) {
    llvm::for_each(functions(), addIfAround);
  } else if (isInText(location)) {
    // One macro call may define several.
    const auto *next = llvm::partition_point(functions(), [&](const FunctionDecl *function) {
      return sources().getExpansionRange(function->getEndLoc()).getEnd() < location;
    });
    for (; next != functions().end() && offset((*next)->getBeginLoc()) <= offset(location); ++next)
      addIfAround(*next);
  }
  if (ast().getLangOpts().CPlusPlus && ownOptions && !index.parents.contains(node))
    llvm::for_each(options().reached, addIfAround);
  for (size_t i = 0; !ast().getLangOpts().CPlusPlus && i < parse->headerFunctions.size() &&
                     !index.parents.contains(node);
       ++i)
    addIfAround(parse->headerFunctions[i]);
  return index.parents.lookup(node);
}

const Stmt *Unit::user(const Stmt *node) const {
  do
    node = parent(node);
  while (isa_and_nonnull<ParenExpr, ImplicitCastExpr, ConstantExpr>(node));
  return node;
}

bool Unit::encloses(const Stmt *outer, const Stmt *inner) const {
  while (inner && inner != outer)
    inner = parent(inner);
  return inner != nullptr;
}

bool Unit::isStatement(const Stmt *node) const {
  const Stmt *above = parent(node);
  if (!above || isa<CompoundStmt, LabelStmt, AttributedStmt>(above))
    return true;
  if (const auto *branch = dyn_cast<IfStmt>(above))
    return node != branch->getCond();
  if (isa<BlockExpr>(above))
    return true;
  if (const auto *label = dyn_cast<SwitchCase>(above))
    return node == label->getSubStmt();
  if (const auto *loop = dyn_cast<DoStmt>(above))
    return node == loop->getBody();
  if (isa<ForStmt, WhileStmt, SwitchStmt, CXXForRangeStmt>(above)) {
    const Stmt *last = nullptr;
    for (const Stmt *child : above->children())
      last = child;
    return node == last;
  }
  return false;
}

const Stmt *Unit::statementOf(const Stmt *node) const {
  while (!isStatement(node) || isa_and_nonnull<AttributedStmt>(parent(node)))
    node = parent(node);
  return node;
}

const DeclStmt *Unit::declaration(const VarDecl *variable) const {
  addToIndex(ownerOf(variable));
  return index.declarations.lookup(variable);
}

ArrayRef<const DeclRefExpr *> Unit::uses(const VarDecl *variable) const {
  addToIndex(ownerOf(variable));
  return index.uses[variable];
}

bool Unit::isInText(SourceLocation location) const {
  return location.isValid() && sources().isWrittenInMainFile(sources().getExpansionLoc(location));
}

unsigned Unit::offset(SourceLocation location) const {
  return sources().getDecomposedExpansionLoc(location).second;
}

Range Unit::extent(SourceRange range) const {
  const SourceLocation last = sources().getExpansionRange(range.getEnd()).getEnd();
  return {offset(range.getBegin()),
          offset(last) + Lexer::MeasureTokenLength(last, sources(), ast().getLangOpts())};
}

SourceRange Unit::closed(SourceRange range) const {
  const ArrayRef<ExpandedToken> last =
      isInText(range.getEnd()) ? tokens(range.getEnd()) : ArrayRef<ExpandedToken>();
  if (last.empty() || last.end()->kind != tok::r_paren || !isInText(range.getBegin()))
    return range;
  int open = 0;
  for (const ExpandedToken &token : tokens(range))
    open += (token.kind == tok::l_paren) - (token.kind == tok::r_paren);
  for (const ExpandedToken *next = last.end(); open-- > 0 && next->kind == tok::r_paren; ++next)
    range.setEnd(next->location);
  return range;
}

std::optional<Range> Unit::spelled(SourceRange range) const {
  range = closed(range);
  const CharSourceRange characters = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                              sources(), ast().getLangOpts());
  if (characters.isInvalid() || !isInText(characters.getBegin()))
    return std::nullopt;
  const Range result{offset(characters.getBegin()), offset(characters.getEnd())};
  // An argument written in another macro's definition maps to that definition.
  if (!extent(range).contains(result))
    return std::nullopt;
  return result;
}

bool Unit::standsOnce(Range range) const {
  const auto calls = trace().callsAround(range);
  return calls.empty() || calls.front()->range.begin == range.begin ||
         (!calls.front()->pastes && trace().timesExpanded(range) == 1);
}

Text Unit::spellingOf(SourceRange range) const {
  const CharSourceRange characters = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                              sources(), ast().getLangOpts());
  Text spelling = Lexer::getSourceText(characters, sources(), ast().getLangOpts());
  spelling.markFrom(characters.getBegin().getRawEncoding());
  return spelling;
}

ArrayRef<ExpandedToken> Unit::tokens(SourceRange range) const {
  ArrayRef<ExpandedToken> found = trace().tokensIn(extent(range));
  if (range.getBegin().isMacroID())
    found =
        found.drop_until([&](const ExpandedToken &t) { return t.location == range.getBegin(); });
  while (!found.empty() && found.back().location != range.getEnd())
    found = found.drop_back();
  return found;
}

SourceRange Unit::withSemicolon(const Stmt *statement) const {
  SourceRange range = closed(statement->getSourceRange());
  const Stmt *last = statement;
  while (isa<IfStmt, CXXForRangeStmt, ForStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt,
             AttributedStmt>(last))
    for (const Stmt *child : last->children())
      if (child)
        last = child;
  if (isa<CompoundStmt, NullStmt, DeclStmt>(last))
    return range;
  const ArrayRef<ExpandedToken> end = tokens(range.getEnd());
  if (!end.empty() && end.end()->kind == tok::semi)
    range.setEnd(end.end()->location);
  return range;
}

Place Unit::place(SourceLocation location) const {
  if (location.isInvalid())
    return Origin{0};
  if (isInText(location))
    return text().origin(offset(sources().getFileLoc(location)));
  const PresumedLoc presumed = sources().getPresumedLoc(location, /*UseLineDirectives=*/false);
  return Location{presumed.getFilename(), offset(location), presumed.getLine(),
                  presumed.getColumn()};
}

std::string Unit::quote(const Expr *expr) const {
  constexpr size_t Longest = 40;
  std::string printed;
  llvm::raw_string_ostream out(printed);
  if (const auto range = spelled(expr->IgnoreParenImpCasts()->getSourceRange()))
    out << text().str().slice(range->begin, range->end);
  else
    expr->IgnoreParenImpCasts()->printPretty(out, nullptr, ast().getPrintingPolicy());
  llvm::erase_if(printed, [](char c) { return !llvm::isASCII(c); });
  SmallVector<StringRef> words;
  llvm::SplitString(printed, words);
  const std::string line = llvm::join(words, " ");
  return "'" + (line.size() > Longest ? line.substr(0, Longest) + "..." : line) + "'";
}

bool isInOpaqueCall(const Unit &unit, const Stmt *node) {
  while (isa_and_nonnull<Expr>(node = unit.parent(node)))
    if (isa<CallExpr>(node) && isOpaqueCall(cast<CallExpr>(node)))
      return true;
  return false;
}

} // namespace unspill
