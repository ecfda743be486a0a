#include "device/Branches.h"

#include "device/Controls.h"
#include "device/Marker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill::device {
namespace {

constexpr std::size_t longestQuote = 60;

using Words = std::set<std::string>;

std::string printed(const Stmt *code, const ASTContext &ast) {
  std::string text;
  llvm::raw_string_ostream out(text);
  code->printPretty(out, nullptr, ast.getPrintingPolicy());
  return text;
}

/// The code with its macros expanded and without its layout.
std::string squeezed(ArrayRef<const Stmt *> code, const ASTContext &ast) {
  std::string text;
  for (const Stmt *statement : code)
    text += printed(statement, ast) + (isa<Expr>(statement) ? ";" : "");
  std::erase_if(text, llvm::isSpace);
  return text;
}

/// What the copies of a piece of code have in common: its comparisons, and its names without the
/// numbers that tell `w_0` from `w_1`.
Words wordsOf(ArrayRef<const Stmt *> code) {
  Words words;
  for (const Stmt *root : code)
    forEach<Expr>(root, [&](const Expr *expr) {
      if (const auto *name = dyn_cast<DeclRefExpr>(expr))
        words.insert(StringRef(name->getDecl()->getNameAsString()).rtrim("_0123456789").str());
      else if (const auto *test = dyn_cast<BinaryOperator>(expr); test && test->isComparisonOp())
        words.insert(test->getOpcodeStr().str());
    });
  return words;
}

/// The kernel as it was.
class Original {
public:
  explicit Original(const FunctionDecl *kernel) {
    if (!kernel)
      return;
    const ASTContext &ast = kernel->getASTContext();
    for (const FunctionDecl *function : functionsRunBy(kernel)) {
      text += squeezed(function->getBody(), ast);
      forEachArm(function->getBody(), [&](const Arm &arm) {
        conditionsOf[squeezed(arm.body, ast)].push_back(wordsOf(arm.condition));
        return true;
      });
    }
  }

  /// Whether it has the same code under the same condition, or one of which this is a copy.
  bool has(const Arm &arm, const ASTContext &ast) const {
    auto same = conditionsOf.find(squeezed(arm.body, ast));
    const Words words = wordsOf(arm.condition);
    return same != conditionsOf.end() && llvm::any_of(same->second, [&](const Words &others) {
             return std::ranges::includes(others, words);
           });
  }

  /// Whether `code` is an `if` whose `else` holds statements of the original and nothing more.
  bool isFallbackOf(const Stmt *code, const ASTContext &ast) const {
    const auto *guard = dyn_cast<IfStmt>(code);
    if (!guard || !guard->getElse())
      return false;
    auto isOriginal = [&](const Stmt *statement) {
      return StringRef(text).contains(squeezed(statement, ast));
    };
    const auto *block = dyn_cast<CompoundStmt>(guard->getElse());
    return !wordsOf(guard->getElse()).empty() &&
           (block ? llvm::all_of(block->body(), isOriginal) : isOriginal(guard->getElse()));
  }

private:
  std::string text;
  std::map<std::string, std::vector<Words>> conditionsOf;
};

/// Whether the arm only leads on to other arms, or only names a value for a `?:` to pick.
bool computesNothing(const Arm &arm) {
  if (arm.body.size() != 1)
    return arm.body.empty();
  const Stmt *only = arm.body.front();
  if (const auto *value = dyn_cast<Expr>(only); value && isa<ConditionalOperator>(arm.fork))
    return isa<DeclRefExpr, IntegerLiteral, FloatingLiteral, ConditionalOperator>(
        value->IgnoreParenImpCasts());
  return isa<IfStmt, NullStmt>(only);
}

class Finder {
public:
  Finder(const ParsedCode &code, const FunctionDecl *kernel, const Original &original)
      : code(code), ast(code.unit().ast()), kernel(kernel), original(original), controls(kernel),
        marker(code) {}

  Probe find(const Build &build, const Files &version, Assembler &assembler) && {
    const std::vector<const FunctionDecl *> functions = functionsRunBy(kernel);
    for (const FunctionDecl *function : functions)
      forEachArm(function->getBody(), [&](const Arm &arm) { return consider(arm); });
    if (branches.empty())
      return {};
    for (const FunctionDecl *function : functions)
      marker.passBufferTo(function);
    return {std::move(branches), marker.assemble(build, version, assembler), marker.markCount()};
  }

private:
  /// Returns whether the arms within it need a look.
  bool consider(const Arm &arm) {
    if (original.has(arm, ast))
      return false;
    const bool isGuard = original.isFallbackOf(arm.fork, ast);
    bool value = false;
    const bool isConstant = !isa<SwitchCase>(arm.fork) && !arm.condition->containsErrors() &&
                            arm.condition->EvaluateAsBooleanCondition(value, ast);
    const bool isDead = isConstant && value != arm.side;
    // What a guard on a build option switches off here has to run in another build.
    if (Marker::canMark(arm) && (!isConstant || (isGuard && arm.side)))
      add(arm, (!isGuard || arm.side) && !computesNothing(arm));
    return !isDead && (!isGuard || arm.side);
  }

  void add(const Arm &arm, bool isRequired) {
    const auto *label = dyn_cast<SwitchCase>(arm.fork);
    const auto *choice = dyn_cast<ConditionalOperator>(arm.fork);
    const SourceLocation location = choice ? choice->getQuestionLoc() : arm.fork->getBeginLoc();
    auto [path, offset] = code.placeOf(location);
    Branch branch{.id = llvm::formatv("{0}:{1}:{2}", path, offset, arm.side),
                  .description = describe(arm, location),
                  .isRequired = isRequired,
                  .mark = marker.mark(arm)};
    const Controls &own = branch.controls;
    branch.isDecidedByLaunch = controls.add(arm.condition, branch.controls) &&
                               (!own.arguments.empty() || own.groupSize || own.offset);
    if (const auto *value = dyn_cast_or_null<CaseStmt>(label))
      controls.add(value->getLHS(), branch.controls);
    for (const Expr *condition : arm.around)
      controls.add(condition, branch.controls);

    // Two versions of a loop may have the same words, and each has its own test.
    const bool holdsLoop =
        llvm::any_of(arm.body, [](const Stmt *statement) { return findNode(statement, isLoop); });
    branch.family = holdsLoop && branch.isDecidedByLaunch
                        ? branch.id
                        : llvm::formatv("{0}|{1}|{2}", llvm::join(wordsOf(arm.condition), " "),
                                        arm.side, llvm::join(wordsOf(arm.body), " "))
                              .str();
    branches.push_back(std::move(branch));
  }

  std::string describe(const Arm &arm, SourceLocation location) const {
    std::string condition = printed(arm.condition, ast);
    if (condition.size() > longestQuote)
      condition.replace(longestQuote - 3, std::string::npos, "...");
    std::string value = arm.side ? "true" : "false";
    if (const auto *label = dyn_cast<SwitchCase>(arm.fork))
      value = isa<CaseStmt>(label) ? printed(cast<CaseStmt>(label)->getLHS(), ast) : "no case";
    return llvm::formatv("where '{0}' is {1} (line {2} of the rewritten {3})", condition, value,
                         code.unit().sources().getPresumedLineNumber(location),
                         code.placeOf(location).first);
  }

  const ParsedCode &code;
  const ASTContext &ast;
  const FunctionDecl *kernel;
  const Original &original;
  ControlFinder controls;
  Marker marker;
  std::vector<Branch> branches;
};

} // namespace

std::map<std::string, Probe> makeProbes(const Build &build, const Files &before, const Files &after,
                                        const std::vector<std::string> &kernels,
                                        Assembler &assembler) {
  const ParsedCode original(assembler.assemble(build, before));
  const ParsedCode rewrite(assembler.assemble(build, after));
  std::map<std::string, Probe> probes;
  for (const std::string &name : kernels)
    if (const FunctionDecl *kernel = rewrite.kernel(name))
      if (Probe probe = Finder(rewrite, kernel, Original(original.kernel(name)))
                            .find(build, after, assembler);
          !probe.branches.empty())
        probes[name] = std::move(probe);
  return probes;
}

} // namespace unspill::device
