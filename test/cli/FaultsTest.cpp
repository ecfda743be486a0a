#include "EditLedger.h"
#include "Workers.h"
#include "WriteFiles.h"
#include "cli/Cli.h"

#include <csignal>
#include <unistd.h>

namespace unspill::test {
namespace {

namespace fs = std::filesystem;
using namespace cli;
using namespace std::string_literals;
using testing::ElementsAre;

TEST_F(Cli, ABadInputGetsOneMessageAndTheRestGoOn) {
  const std::tuple<std::string, std::string, std::string> inputs[] = {
      {"empty.cl", "", "the file is empty"},
      {"binary.cl", "\177ELF\0\0\1"s, "the file is binary"},
      {"wide.cl", "\xFF\xFEk\0"s, "UTF-16"},
      {"prose.cl", "Dear reader, this is no kernel; it has none.\nNor here: {", "prose.cl:1:1"}};
  for (const auto &[name, bytes, message] : inputs) {
    project.write(name, bytes);
    project.write("good.cl", kernel);
    Exit fix = unspill({"fix", name, "good.cl"});
    EXPECT_THAT(fix, FailsSaying(message));
    EXPECT_EQ(llvm::StringRef(fix.err).count("error:"), 1U) << fix;
    EXPECT_THAT(fix.err, HasSubstr("1 fixed, 0 refused, 1 failed"));
    EXPECT_EQ(project.read(name), bytes);
  }
  EXPECT_THAT(unspill({"check", "gone.cl"}),
              FailsSaying("gone.cl: error: cannot read the file: No"));
  EXPECT_THAT(shell("mkfifo pipe.cl; unspill check pipe.cl"), FailsSaying("not a regular file"));
  EXPECT_THAT(shell("truncate -s 65M big.cl; unspill check big.cl"), FailsSaying("limit of 64 MB"));
}

TEST_F(Cli, RespectsPermissions) {
  project.write("secret.cl", kernel);
  project.write("locked.cl", kernel);
  // Root is bound by permissions only without its capabilities.
  Exit fix = shell("chmod 0 secret.cl; chmod 444 locked.cl; " +
                   (geteuid() == 0 ? "setpriv --bounding-set -all "s : ""s) + "unspill fix .");
  EXPECT_THAT(fix, FailsSaying("secret.cl: error: cannot read the file: Permission denied"));
  EXPECT_THAT(fix, FailsSaying("locked.cl: error: cannot write the file: Permission denied"));
  EXPECT_THAT(fix.err, HasSubstr("0 fixed"));
  EXPECT_EQ(project.read("locked.cl"), kernel);
}

TEST_F(Cli, AFailedWriteLeavesTheFileAndNoLitter) {
  const std::string large = kernel + std::string(8192, '\n');
  project.write("a.cl", large);
  project.write("b.cl", kernel);
  EXPECT_THAT(shell("ulimit -f 4; unspill fix ."), FailsSaying("a.cl: error: cannot write"));
  EXPECT_EQ(project.read("a.cl"), large);
  EXPECT_THAT(project.read("b.cl"), HasSubstr(attribute));
  EXPECT_EQ(shell("LC_ALL=C ls -A").out, ".unspill.yaml\na.cl\nb.cl\n");
  EXPECT_THAT(shell("unspill diff a.cl > /dev/full"),
              FailsSaying("cannot write to standard output"));
}

TEST_F(Cli, PassingALimitCostsOnlyThatFile) {
  std::string huge = "kernel void k(global int *x) {\n";
  for (int i = 0; i < 1000000; ++i)
    huge += "x[1] += x[2] * 3;\n";
  project.write("a.cl", huge += "}\n");
  project.write("b.cl", kernel);
  Exit fix = unspill({"fix", "-j1", "--memory-limit", "400", "a.cl", "b.cl"});
  EXPECT_THAT(fix, FailsSaying("a.cl: error: left as it was, because processing it needed more"));
  EXPECT_TRUE(project.read("a.cl") == huge);
  EXPECT_THAT(project.read("b.cl"), HasSubstr(attribute));
}

TEST_F(Cli, ALongExpressionDoesNotOverflowTheStack) {
  std::string sum = "x[1]";
  for (int i = 0; i < 20000; ++i)
    sum += " + y";
  project.write("k.cl", "kernel void k(global int *x, int y) { *x = " + sum + "; }\n");
  EXPECT_THAT(unspill({"check", "k.cl"}), Exits(1));
}

std::vector<TaskOutcome> runTasks(std::size_t count, const WorkerLimits &limits,
                                  const std::function<std::string(std::size_t)> &task) {
  std::vector<TaskOutcome> outcomes(count);
  runInWorkers(count, limits, task, [&](std::size_t index, TaskOutcome outcome) {
    outcomes[index] = std::move(outcome);
  });
  return outcomes;
}

TEST(Workers, ServeManyTasksAndSurviveFaults) {
  int served = 0;
  std::vector<TaskOutcome> outcomes = runTasks(6, {.workers = 1}, [&](std::size_t index) {
    if (index == 2)
      std::raise(SIGKILL);
    if (index == 4)
      throw std::runtime_error("no luck");
    return std::to_string(++served);
  });
  std::vector<std::string> texts;
  texts.reserve(outcomes.size());
  for (const TaskOutcome &outcome : outcomes)
    texts.push_back(outcome.output + outcome.fault);
  EXPECT_THAT(texts, ElementsAre("1", "2", "crashed (Killed)", "1", "failed: no luck", "2"));
}

TEST(Workers, StopATaskThatHangs) {
  auto hang = [](std::size_t) { return std::to_string(pause()); };
  EXPECT_THAT(runTasks(1, {.seconds = 1}, hang)[0].fault, HasSubstr("took more than 1 s"));
}

TEST(Workers, StopATaskThatTakesTooMuchMemory) {
  std::vector<TaskOutcome> outcomes =
      runTasks(2, {.workers = 1, .megabytes = 200}, [](std::size_t index) {
        std::string bytes(std::size_t(index == 0 ? 256 : 4) << 20, 'x');
        if (index == 0)
          pause();
        return bytes;
      });
  EXPECT_THAT(outcomes[0].fault, HasSubstr("more than 200 MB"));
  EXPECT_EQ(outcomes[1].output.size(), std::size_t(4) << 20);
}

TEST(WriteFiles, WritesNoneIfOneHasChanged) {
  Scratch folder;
  std::vector<FileWrite> writes = {{folder.write("a", "old a"), "new a", "old a"},
                                   {folder.write("b", "edited"), "new b", "old b"}};
  EXPECT_THAT(writeFiles(writes).value().text, HasSubstr("changed while unspill was running"));
  EXPECT_EQ(folder.read("a") + folder.read("b"), "old aedited");
  folder.write("b", "old b");
  EXPECT_FALSE(writeFiles(writes));
  EXPECT_EQ(folder.read("a") + folder.read("b"), "new anew b");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

class Ledger : public testing::Test {
protected:
  static Finding fix(const std::string &function, const std::vector<Edit> &edits) {
    return {"rule", function, Verdict::Fixable, {{edits.front().path}, "found"}, {}, edits};
  }

  Scratch folder;
  std::string header = folder.write("h.h", "0123456789");
  std::string source = folder.write("k.cl", "abcdef");
  Sources sources;
  EditLedger ledger{sources, {&sources.get(header), &sources.get(source)}};
};

TEST_F(Ledger, AppliesASharedFixOnce) {
  EXPECT_EQ(ledger.admit({fix("f", {{header, 2, 0, "+"}})}).size(), 1U);
  EXPECT_EQ(ledger.admit({fix("f", {{folder.path() / "./h.h", 2, 0, "+"}})}).size(), 0U);
  EXPECT_EQ(ledger.changes().at(0).at(0).after, "01+23456789");
}

TEST_F(Ledger, JoinsTheFilesThatOneProgramEdits) {
  ledger.admit({fix("f", {{header, 0, 1, "x"}})});
  ledger.admit({fix("g", {{header, 8, 1, "y"}, {source, 0, 1, "z"}})});
  std::vector<ChangeSet> sets = ledger.changes();
  ASSERT_EQ(sets.size(), 1U);
  EXPECT_EQ(sets[0].at(0).after + sets[0].at(1).after, "x1234567y9zbcdef");
}

TEST_F(Ledger, RefusesAllOfAProgramThatCollidesOrStrays) {
  ledger.admit({fix("f", {{header, 2, 3, "x"}})});
  for (const Finding &bad : {fix("g", {{header, 4, 2, "y"}}), fix("f", {{header, 8, 1, "y"}}),
                             fix("g", {{folder.write("other.h", "abc"), 0, 1, "y"}})})
    EXPECT_THAT(ledger.admit({fix("k", {{source, 0, 1, "z"}}), bad}),
                testing::AllOf(testing::SizeIs(testing::Ge(1)),
                               testing::Each(testing::Field(&Finding::verdict, Verdict::Refused))));
  EXPECT_EQ(ledger.changes().size(), 1U);
}

} // namespace
} // namespace unspill::test
