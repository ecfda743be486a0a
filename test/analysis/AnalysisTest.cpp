// Asks the analyses about small functions. `probe(x)` marks the expressions that a test is about.
#include "analysis/loops/Liveness.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Reach.h"
#include "analysis/values/Ranges.h"

#include <gmock/gmock.h>

namespace unspill {
namespace {

using namespace clang;
using testing::ElementsAre;

class Analysis : public testing::Test {
protected:
  const Stmt *parse(const std::string &body, const std::string &helpers = "",
                    const BuildOptions &options = {}) {
    unit = parseProgram(
        {{{"kernel.cl", "void probe(long);\n" + helpers +
                            "\nkernel void k(global int *in, int n, uint u) {" + body + "}"}},
         {options}});
    EXPECT_TRUE(unit->errors().empty()) << unit->errors().front().text;
    return root = unit->functions().back()->getBody();
  }

  template <class Ask> auto askOfProbes(const Ask &ask) const {
    std::vector<std::invoke_result_t<Ask, const Expr *>> answers;
    forEach<CallExpr>(root, [&](const CallExpr *call) {
      if (call->getDirectCallee() && call->getDirectCallee()->getName() == "probe")
        answers.push_back(ask(call->getArg(0)->IgnoreImpCasts()));
    });
    return answers;
  }

  const VarDecl *variable(StringRef name) const {
    const VarDecl *found = nullptr;
    forEachVariable(root,
                    [&](const VarDecl *one) { found = one->getName() == name ? one : found; });
    return found;
  }

  std::shared_ptr<const Unit> unit;
  const Stmt *root = nullptr;
};

TEST_F(Analysis, AValueIsFixedOnlyIfNoBuildCanChangeIt) {
  parse("const int two = 2; int three = 3; three += n; probe(OWN * two); probe(GIVEN); "
        "probe(DEFAULT); probe(DERIVED); probe(three); probe(1 / (two - 2));",
        "#define OWN 4\n#ifndef DEFAULT\n#define DEFAULT 5\n#endif\nenum { DERIVED = GIVEN + 1 };",
        {"-DGIVEN=6"});
  constexpr auto none = std::nullopt;
  EXPECT_THAT(askOfProbes([&](const Expr *value) { return fixedValue(*unit, value); }),
              ElementsAre(8, none, none, none, none, none));
  Pins pins;
  EXPECT_THAT(askOfProbes([&](const Expr *value) { return pinnedValue(*unit, value, pins); }),
              ElementsAre(8, 6, 5, 7, none, none));
  EXPECT_FALSE(pins.empty());
}

TEST_F(Analysis, RangesFollowMasksAndRemainders) {
  parse("probe(n & 15); probe(u % 10); probe(n % 10); probe((uchar)n); probe(clamp(n, 2, 5));");
  using Ends = std::pair<std::int64_t, std::int64_t>;
  EXPECT_THAT(askOfProbes([&](const Expr *value) {
                const Interval range = rangeOf(*unit, value);
                return Ends(range.low, range.high);
              }),
              ElementsAre(Ends(0, 15), Ends(0, 9), Ends(-9, 9), Ends(0, 255), Ends(2, 5)));
}

TEST_F(Analysis, AnOptionHasNoRange) {
  parse("probe(n & MASK);", "", {"-DMASK=15"});
  EXPECT_GT(askOfProbes([&](const Expr *value) { return rangeOf(*unit, value).high; })[0], 15);
}

TEST_F(Analysis, EffectsAreSeenThroughCallsAndUnknownCallsHaveAll) {
  parse("probe(min(n, in[0])); probe(own(n)); probe(stores(in)); probe(atomic_inc(in));"
        "probe(waits()); probe(unknown()); probe(*(volatile global int *)in);",
        "int own(int x) { x++; return x; } int stores(global int *p) { return *p = 1; }"
        "int waits(void) { barrier(CLK_LOCAL_MEM_FENCE); return 0; } int unknown(void);");
  std::vector<Effects> effects =
      askOfProbes([&](const Expr *value) { return effectsOf(*unit, unit->parent(value)); });
  EXPECT_EQ(effects[6], (Effects{true, true, false}));
  effects = askOfProbes([&](const Expr *value) { return effectsOf(*unit, value); });
  EXPECT_EQ(effects[0], Effects{});
  EXPECT_EQ(effects[1], Effects{});
  EXPECT_EQ(effects[2], (Effects{true, false, false}));
  EXPECT_EQ(effects[3], (Effects{true, true, false}));
  EXPECT_TRUE(effects[4].synchronizes);
  EXPECT_EQ(effects[5], (Effects{true, true, true}));
}

TEST_F(Analysis, AUseThatIsNotKnownIsAnEscape) {
  parse("int a[4]; a[n] = 1; n = a[1]; n = sizeof a; seen(a + 1); int *p = a; unseen(a);"
        "n = (size_t)a;",
        "void seen(int *p) {} void unseen(int *p);");
  std::vector<Reach::Kind> kinds;
  for (const DeclRefExpr *use : unit->uses(variable("a")))
    kinds.push_back(reachOf(*unit, use).kind);
  EXPECT_THAT(kinds, ElementsAre(Reach::Write, Reach::Read, Reach::Size, Reach::Pass,
                                 Reach::Pointer, Reach::Escape, Reach::Escape));
}

TEST_F(Analysis, AliasesFollowCopiesOfPointers) {
  parse("int a[4], b[4]; int *p = a + 1, *q, *r = b; q = n ? p : r;");
  EXPECT_THAT(Aliases(*unit, variable("a")).pointers, ElementsAre(variable("p"), variable("q")));
}

TEST_F(Analysis, AVariableWhoseAddressIsTakenIsNotPlain) {
  parse("int plain = 1, shown = 2; volatile int restless = 3; int *p = &shown; float whole;"
        "fract(1.5f, &whole);");
  EXPECT_TRUE(isPlain(*unit, variable("plain")));
  for (const char *name : {"shown", "restless", "whole"})
    EXPECT_FALSE(isPlain(*unit, variable(name))) << name;
}

TEST_F(Analysis, LivenessFollowsJumpsBackwards) {
  const auto isDeadAfterLoop = [&](const std::string &before, const std::string &after) {
    const Stmt *body = parse("int i = 0;" + before + "for (i = 0; i < n; i++) in[i] = 0;" + after);
    const auto *loop = findNode<ForStmt>(body);
    return isDeadAfter(*unit, variable("i"), loop);
  };
  EXPECT_TRUE(isDeadAfterLoop("probe(i);", "i = 2; probe(i);"));
  EXPECT_FALSE(isDeadAfterLoop("", "if (n) i = 2; probe(i);"));
  EXPECT_FALSE(isDeadAfterLoop("again: probe(i);", "if (u--) goto again;"));
  EXPECT_FALSE(isDeadAfterLoop("do { probe(i);", "} while (u--);"));
}

TEST_F(Analysis, ALoopHasABoundOnlyIfNothingMovesIt) {
  const auto isBounded = [&](const std::string &text, Purpose purpose = Purpose::Proof) {
    const Loop loop(findNode(parse(text, "", {"-DN=4"}), isLoop));
    return boundOf(*unit, loop, loop.condition, purpose).has_value();
  };
  EXPECT_TRUE(isBounded("for (int i = 0; n > i; i += 2) in[i] = 0;"));
  EXPECT_FALSE(isBounded("for (int i = 0; i < n; i++) n--;"));
  EXPECT_FALSE(isBounded("for (int i = 0; i < in[0]; i++) in[i] = 0;"));
  EXPECT_FALSE(isBounded("int i = 0; while (i < n) { if (in[i]) continue; i++; }"));
  EXPECT_FALSE(isBounded("for (int i = 0; i < N; i++) in[i] = 0;"));
  EXPECT_TRUE(isBounded("for (int i = 0; i < N; i++) in[i] = 0;", Purpose::Estimate));
}

} // namespace
} // namespace unspill
