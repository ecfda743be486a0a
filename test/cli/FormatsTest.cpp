#include "Patch.h"
#include "cli/Cli.h"

#include <random>

namespace unspill::test {
namespace {

llvm::json::Value at(const llvm::json::Value &value, llvm::StringRef path) {
  if (path.empty())
    return value;
  auto [step, rest] = path.split('/');
  const llvm::json::Value *next = nullptr;
  if (const llvm::json::Object *object = value.getAsObject())
    next = object->get(step);
  if (const llvm::json::Array *array = value.getAsArray())
    if (std::size_t index = 0; !step.getAsInteger(10, index) && index < array->size())
      next = &(*array)[index];
  return next ? at(*next, rest) : "<missing>";
}

std::string replaced(std::string bytes, const llvm::json::Value &offset,
                     const llvm::json::Value &length, const llvm::json::Value &text) {
  return bytes.replace(offset.getAsInteger().value(), length.getAsInteger().value(),
                       text.getAsString().value());
}

TEST_F(Cli, EveryWayOfApplyingWritesTheSameBytes) {
  const std::pair<std::string, std::string> files[] = {
      {"plain.cl", kernel},
      {"with space.cl",
       "\xEF\xBB\xBF// caf\xE9\r\nkernel void k(global int *x) {\r\n\t*x = 1;\r\n}"},
      {"\"caf\xC3\xA9\".cl", "kernel void k(global int *x) { *x = 1; }"}};
  for (const char *way : {"fix", "git", "patch", "export"})
    for (const auto &[name, bytes] : files)
      project.write(way + ("/" + name), bytes);
  ASSERT_THAT(shell("set -e; unspill fix fix; unspill diff git | git apply; "
                    "unspill diff patch | patch --binary -p1; "
                    "unspill check --export-fixes fixes/all.yaml export || [ $? = 1 ]; "
                    "clang-apply-replacements-22 fixes"),
              Exits(0));
  for (const auto &[name, bytes] : files) {
    EXPECT_THAT(project.read("fix/" + name), HasSubstr(attribute));
    for (const char *way : {"git/", "patch/", "export/"})
      EXPECT_EQ(project.read(way + name), project.read("fix/" + name)) << way << name;
  }
}

TEST_F(Cli, AnEditThatIsNotUtf8IsEncodedOrRefused) {
  project.write(".unspill.yaml", R"(custom-rules:
    - name: negate
      match: unaryOperator(hasOperatorName("-"), hasUnaryOperand(expr().bind("x")))
      message: negated
      replace: 0 - ${x} - 0)");
  const std::string source = "kernel void k(global int *x) { *x = -(x[1] /* \xE9 */); }\n";
  project.write("k.cl", source);
  EXPECT_THAT(unspill({"check", "--format=json", "k.cl"}).out, HasSubstr("\"base64\""));
  EXPECT_THAT(unspill({"check", "--format=sarif", "k.cl"}).out, HasSubstr("\"binary\""));
  EXPECT_THAT(unspill({"check", "--export-fixes", "fixes/k.yaml", "k.cl"}).err,
              HasSubstr("not UTF-8, which YAML cannot carry"));
  EXPECT_THAT(project.run({"clang-apply-replacements-22", "fixes"}), Exits(0));
  EXPECT_EQ(project.read("k.cl"), source);
}

const std::string negateRule = R"(custom-rules:
    - name: negate
      match: unaryOperator(hasOperatorName("-"), hasUnaryOperand(expr().bind("x")))
      message: negates ${x}
      replace: (int){0} - ${x})";

TEST_F(Cli, AFixThatWouldLoseACommaIsNotExported) {
  project.write(".unspill.yaml", negateRule);
  const std::string source = "#define AT(p, i, more) p[i] more\n"
                             "kernel void k(global int *x) {\n  x[0] = -x[1] + AT(x, 2,);\n}\n"
                             "kernel void other(global int *x) {\n  x[3] = -x[4];\n}\n";
  project.write("k.cl", source);
  EXPECT_THAT(unspill({"check", "--export-fixes", "fixes/k.yaml", "k.cl"}).err,
              HasSubstr("empty macro argument"));
  EXPECT_THAT(project.run({"clang-apply-replacements-22", "fixes"}), Exits(0));
  EXPECT_THAT(project.read("k.cl"),
              testing::AllOf(HasSubstr("-x[1] + AT(x, 2,);"), HasSubstr("- x[4]")));
}

TEST_F(Cli, SarifDoublesBracesInMessagesAlone) {
  project.write(".unspill.yaml", negateRule);
  project.write("k.cl", "kernel void k(global int *x) { *x = -(int){1}; }\n");
  const llvm::json::Value result =
      at(json(unspill({"check", "--format=sarif", "k.cl"}).out), "runs/0/results/0");
  EXPECT_THAT(at(result, "message/text").getAsString()->str(), HasSubstr("(int){{1}}"));
  EXPECT_THAT(at(result, "fixes/0/artifactChanges/0/replacements/0/insertedContent/text")
                  .getAsString()
                  ->str(),
              HasSubstr("(int){0}"));
}

TEST_F(Cli, SarifDescribesEveryRuleAsGitHubRequires) {
  project.write(".unspill.yaml", negateRule);
  project.write("k.cl", "kernel void k(global int *x) { *x = -x[1]; }\n");
  const llvm::json::Value rules =
      at(json(unspill({"check", "--format=sarif", "k.cl"}).out), "runs/0/tool/driver/rules");
  ASSERT_GT(rules.getAsArray()->size(), 1U);
  for (const llvm::json::Value &rule : *rules.getAsArray())
    for (const char *key : {"shortDescription/text", "fullDescription/text", "help/text"})
      EXPECT_THAT(at(rule, key).getAsString()->str(),
                  testing::AllOf(testing::Ne("<missing>"), testing::Ne(""),
                                 testing::SizeIs(testing::Le(1024))));
}

TEST_F(Cli, SarifNamesOnlyRealPaths) {
  project.write("real/deep/k.cl", kernel);
  project.write("real/k.cl", kernel);
  std::filesystem::create_directory_symlink("real/deep", project.path() / "link");
  const char *uri = "runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri";
  EXPECT_EQ(at(json(unspill({"check", "--format=sarif", "link/k.cl"}).out), uri), "real/deep/k.cl");
  EXPECT_EQ(at(json(unspill({"check", "--format=sarif", "link/../k.cl"}).out), uri), "real/k.cl");
  project.write(".unspill.yaml", "programs: {files: '*.cl', prefix: {text: 'no C'}}");
  EXPECT_THAT(unspill({"check", "--format=sarif", "real/k.cl"}).out,
              testing::AllOf(HasSubstr("unknown type name"), Not(HasSubstr("%3Ctext"))));
}

TEST_F(Cli, ARulesFileThatCannotBeReadIsAnError) {
  project.write("sub/k.cl", kernel);
  for (const std::string name : {".unspill.yaml", ".unspill.tuned.yaml"}) {
    std::filesystem::create_symlink("gone.yaml", project.path() / "sub" / name);
    EXPECT_THAT(unspill({"fix", "sub/k.cl"}), FailsSaying("cannot read the rules file"));
    EXPECT_EQ(project.read("sub/k.cl"), kernel);
    std::filesystem::remove(project.path() / "sub" / name);
  }
}

TEST_F(Cli, ALibrarysExceptionIsPutInPlainWords) {
  EXPECT_THAT(shell("mkdir gone; cd gone; rmdir ../gone; unspill check k.cl"),
              testing::AllOf(FailsSaying("No such file"), Not(FailsSaying("filesystem error"))));
}

TEST_F(Cli, GitAppliesThePatchOfAnyEdit) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases each run
  std::string patch;
  llvm::raw_string_ostream stream(patch);
  std::vector<std::string> expected;
  for (int i = 0; i < 100; ++i) {
    std::string before = "first\n";
    std::string after = i % 2 ? before : "";
    for (unsigned line = random() % 40; line != 0; --line) {
      std::string text = std::string(random() % 4, 'a') + (random() % 9 ? "\n" : "\r\n");
      before += random() % 12 ? text : "";
      after += random() % 12 ? text : "new\n";
    }
    before += i % 3 ? "" : "end";
    after += i % 5 ? "last\n" : "end";
    project.write(std::to_string(i), before);
    cli::printPatch(stream, std::to_string(i), before, after);
    expected.push_back(after);
  }
  ASSERT_THAT(project.run({"git", "apply", project.write("all.patch", patch)}), Exits(0));
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_EQ(project.read(std::to_string(i)), expected[i]);
}

TEST_F(Cli, JsonHasTheFindingsEditsAndErrors) {
  project.write("k.cl", kernel);
  Exit check = unspill({"check", "--format", "json", "k.cl", "gone.cl"});
  EXPECT_THAT(check, Exits(2));
  llvm::json::Value report = json(check.out);
  EXPECT_EQ(at(report, "findings/0/rule"), "work-group-size");
  EXPECT_EQ(at(report, "findings/0/function"), "scale");
  EXPECT_EQ(at(report, "findings/0/status"), "fixable");
  EXPECT_EQ(at(report, "findings/0/line"), 2);
  EXPECT_EQ(at(report, "errors/0/path"), "gone.cl");
  EXPECT_EQ(at(report, "summary"), json(R"({"files": 2, "kernels": 1, "findings": 1, "fixable": 1,
                                            "fixed": 0, "refused": 0, "failed": 1})"));
  EXPECT_EQ(at(json(unspill({"fix", "--format=json", "k.cl"}).out), "findings/0/status"), "fixed");
  const llvm::json::Value &edit = at(report, "findings/0/edits/0");
  EXPECT_EQ(replaced(kernel, at(edit, "offset"), at(edit, "length"), at(edit, "text")),
            project.read("k.cl"));
}

TEST_F(Cli, SarifHasFixesAndCountsColumnsInUtf16) {
  const std::string source =
      "/* \xF0\x9F\x99\x82\xC3\xA9 */ kernel void k(global int *x) { *x = 1; }\n";
  project.write("a b.cl", source);
  llvm::json::Value sarif = json(unspill({"fix", "--format", "sarif", "."}).out);
  EXPECT_EQ(at(sarif, "version"), "2.1.0");
  const llvm::json::Value &result = at(sarif, "runs/0/results/0");
  EXPECT_EQ(at(result, "ruleId"), "unspill-work-group-size");
  EXPECT_EQ(at(result, "locations/0/physicalLocation/artifactLocation/uri"), "a%20b.cl");
  const llvm::json::Value &edit = at(result, "fixes/0/artifactChanges/0/replacements/0");
  const llvm::json::Value &offset = at(edit, "deletedRegion/byteOffset");
  // Six bytes are three code units, and columns start at 1.
  EXPECT_EQ(at(edit, "deletedRegion/startColumn"), offset.getAsInteger().value() - 3 + 1);
  EXPECT_EQ(replaced(source, offset, at(edit, "deletedRegion/byteLength"),
                     at(edit, "insertedContent/text")),
            project.read("a b.cl"));
}

TEST_F(Cli, TheCommittedReferenceIsCurrent) {
  const char *cure = "run: cmake --build build --target refresh-reference";
  EXPECT_TRUE(unspill({"generate", "schema"}).out ==
              readFile(sourceDir / "rules/unspill.schema.json"))
      << cure;
  EXPECT_TRUE(unspill({"generate", "settings"}).out == readFile(sourceDir / "docs/settings.md"))
      << cure;
}

TEST_F(Cli, TheSchemaAgreesWithTheReader) {
  ASSERT_THAT(unspill({"generate", "schema", "-o", "schema.json"}), Exits(0));
  std::vector<std::string> command = {"/usr/bin/python3", sourceDir / "test/cli/validate_rules.py",
                                      "schema.json"};
  std::string verdicts;
  auto add = [&](const std::string &path) {
    command.push_back(path);
    verdicts +=
        path + (unspill({"rules", "--rules", path}).status == 0 ? " valid\n" : " invalid\n");
  };
  for (const auto &entry : std::filesystem::recursive_directory_iterator(sourceDir / "rules"))
    if (entry.path().extension() == ".yaml")
      add(entry.path());
  for (const char *yaml :
       {"", "{extends: [amd], exclude: old, only: stage-table, work-group-size: '8,8'}",
        "overrides: [{files: [a], kernels: k, work-group-size: [8, 8], form: compact}]",
        "forse: true", "form: round", "local-bytes: -1", "block-size: 0",
        "work-group-size: [1, 2, 3, 4]", "overrides: [{extends: gpu}]"})
    add(project.write(std::to_string(command.size()) + ".yaml", yaml));
  EXPECT_EQ(project.run(command).out, verdicts);
}

TEST_F(Cli, BashCompletesCommandsOptionsAndValues) {
  auto complete = [&](const std::string &words) {
    return shell("source <(unspill generate bash); COMP_WORDS=(unspill " + words +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _unspill; echo ${COMPREPLY[*]}")
        .out;
  };
  EXPECT_EQ(complete("ch"), "check\n");
  EXPECT_EQ(complete("fix --out"), "--output-dir\n");
  EXPECT_EQ(complete("fix --target n"), "no-local nvidia\n");
  EXPECT_EQ(complete("check --format = s"), "sarif\n");
  EXPECT_EQ(complete("rules gr"), "group-index\n");
}

} // namespace
} // namespace unspill::test
