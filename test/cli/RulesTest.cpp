#include "unspill/Rules.h"
#include "support/Scratch.h"
#include "unspill/SettingTable.h"

#include <gmock/gmock.h>

namespace unspill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string errorOf(std::string_view yaml, const std::string &path = "r.yaml") {
  try {
    Rules::parse(yaml, path);
  } catch (const RulesError &error) {
    return error.what();
  }
  return "no error";
}

TEST(Presets, GiveEverySettingAValue) {
  RulesValue gpu = RulesValue::parse(builtinPresets().at("gpu"), "gpu.yaml");
  for (const SettingDescription &setting : settingTable())
    EXPECT_NE(gpu.find(setting.key), nullptr) << setting.key << " is missing from rules/gpu.yaml";
}

TEST(Presets, DifferInLocalMemory) {
  EXPECT_EQ(settingsFromYaml("").localBytes, 32768U);
  EXPECT_EQ(settingsFromYaml("extends: nvidia").localBytes, 49120U);
  EXPECT_EQ(settingsFromYaml("extends: no-local").localBytes, 0U);
  EXPECT_EQ(settingsFromYaml("extends: amd").maxWorkGroupSize, 1024U);
}

TEST(Rules, ReadWhatTheyPrint) {
  Settings settings =
      settingsFromYaml("{only: [stage-table, group-index], force: true, form: "
                       "compact, work-group-size: [8, 4], local-argument-bytes: 0}");
  for (const SettingDescription &setting : settingTable()) {
    std::string value = setting.print(settings);
    EXPECT_EQ(setting.print(settingsFromYaml(std::string(setting.key) + ": " + value)), value);
  }
  EXPECT_THAT(*settings.workGroupSize, ElementsAre(8, 4, 1));
  EXPECT_EQ(settings.localArgumentBytes, 0U);
  EXPECT_EQ(settings.form, Form::Compact);
}

TEST(Rules, TargetReplacesThePresetButNotTheFile) {
  Rules rules = Rules::parse("{extends: nvidia, tile-bytes: 512}", "r.yaml", "no-local");
  EXPECT_EQ(rules.settings().localBytes, 0U);
  EXPECT_EQ(rules.settings().tileBytes, 512U);
}

TEST(Rules, TheLastMatchingOverrideWins) {
  Rules rules = Rules::parse(R"(
block-size: 1
overrides:
  - {files: "blur/*.cl", block-size: 2}
  - {kernels: [rows, "col*"], block-size: 3, work-group-size: 64}
  - {files: fast.cl, kernels: rows, block-size: 4, work-group-size: null})",
                             "/project/.unspill.yaml");
  EXPECT_EQ(rules.settings("/project/a.cl", "k").blockSize, 1U);
  EXPECT_EQ(rules.settings("/project/blur/a.cl", "k").blockSize, 2U);
  EXPECT_EQ(rules.settings("/project/blur/a.cl", "columns").blockSize, 3U);
  EXPECT_EQ(rules.settings("/project/blur/fast.cl", "rows").blockSize, 4U);
  EXPECT_FALSE(rules.settings("/project/blur/fast.cl", "rows").workGroupSize);
  EXPECT_EQ(rules.settings("/elsewhere/blur/a.cl", "k").blockSize, 1U);
}

TEST(Rules, ExtendOtherFiles) {
  Scratch folder;
  folder.write("common/base.yaml",
               "{extends: nvidia, block-size: 2, tile-bytes: 64, exclude: old}");
  Rules rules =
      Rules::load(folder.write("a/r.yaml", "{extends: ../common/base.yaml, block-size: 3}"));
  EXPECT_EQ(rules.target(), "nvidia");
  EXPECT_EQ(rules.settings().blockSize, 3U);
  EXPECT_EQ(rules.settings().tileBytes, 64U);
  EXPECT_TRUE(rules.excludes(folder.path() / "common/old/k.cl"));
  EXPECT_FALSE(rules.excludes(folder.path() / "a/old/k.cl"));

  std::string loop = folder.write("loop.yaml", "extends: loop.yaml");
  EXPECT_THAT(errorOf("extends: loop.yaml", loop), HasSubstr("'loop.yaml' extends itself"));
  EXPECT_THAT(errorOf("extends: gone.yaml"), HasSubstr("r.yaml:1:10: error: cannot read"));
}

TEST(Rules, LieBetweenTheRecordingAndTheTunedRules) {
  Scratch folder;
  folder.write(".unspill/rules.yaml", "{recording-version: 1, block-size: 1, tile-bytes: 1}");
  folder.write(".unspill.yaml", "{tile-bytes: 2, local-bytes: 2}");
  folder.write(".unspill.tuned.yaml", "{local-bytes: 3, only: [none]}");
  RulesFiles files = findRulesFiles(folder.write("deep/er/k.cl", ""));
  Settings settings = Rules::load(files).settings();
  EXPECT_THAT(std::vector({settings.blockSize, settings.tileBytes, settings.localBytes}),
              ElementsAre(1, 2, 3));
  folder.write(".unspill/rules.yaml", "recording-version: 2");
  EXPECT_THAT([&] { Rules::load(files); },
              testing::ThrowsMessage<RulesError>(HasSubstr("run 'unspill record' again")));
}

TEST(Rules, ErrorsHaveAPlaceAndTheNearestName) {
  EXPECT_EQ(errorOf("force: true\nlocal-byte: 1"),
            "r.yaml:2:1: error: unknown key 'local-byte'; did you mean 'local-bytes'?");
  EXPECT_THAT(errorOf("overrides:\n  - kernel: k"),
              HasSubstr("2:5: error: unknown key 'kernel'; did you mean 'kernels'?"));
  EXPECT_THAT(errorOf("form: compat"), HasSubstr("1:7: error: unknown value 'compat' for 'form'; "
                                                 "did you mean 'compact'?"));
  EXPECT_THAT(errorOf("only: [group-index, scalarise]"), HasSubstr("1:21: error"));
  EXPECT_THAT(errorOf("only: scalarise-array"), HasSubstr("did you mean 'scalarize-array'?"));
  EXPECT_THAT(errorOf("extends: nvida"), HasSubstr("did you mean 'nvidia'?"));
}

TEST(Rules, RejectWrongTypesAndValues) {
  for (const char *yaml :
       {"force: maybe", "force:", "local-bytes: -1", "local-bytes: 32k", "local-bytes: 4294967296",
        "local-bytes: [1]", "work-group-size: 0", "work-group-size: [1, 2, 3, 4]",
        "work-group-size: [65536, 65536]", "max-work-group-size: 0", "block-size: 0", "- force",
        "overrides: 3", "exclude: {a: b}", "overrides: [{files: []}]"})
    EXPECT_THAT(errorOf(yaml), testing::ContainsRegex("^r.yaml:1:[0-9]+: error: ")) << yaml;
  EXPECT_THAT(errorOf("force: true\nforce: false"),
              HasSubstr("2:1: error: 'force' is given twice"));
  EXPECT_THAT(errorOf("overrides:\n\t- form: compact"), HasSubstr("spaces, not tabs"));
  EXPECT_THAT(errorOf("only: [a\nforce: true"), HasSubstr("invalid YAML"));
  EXPECT_THAT(errorOf("force: true\n---\nform: compact"), HasSubstr("2:1: error: a rules file"));
  EXPECT_EQ(errorOf("---\nforce: true\n---\n"), "no error");
}

TEST(Rules, RejectEndlessDocuments) {
  EXPECT_THAT(errorOf(" , 2]"), HasSubstr("1:2: error: a rules file holds one YAML document"));
  EXPECT_THAT(errorOf("exclude: &a [*a]"), HasSubstr("nested too deeply"));
  EXPECT_THAT(errorOf(std::string(100000, '[')), HasSubstr("error"));
}

TEST(Rules, ReadFilesSavedOnWindows) {
  const std::string yaml = "\xEF\xBB\xBF# caf\xE9\r\nblock-size: 3\r\nform: compact\r\n";
  EXPECT_EQ(settingsFromYaml(yaml).form, Form::Compact);
  EXPECT_THAT(errorOf(yaml + "forc: true\r\n"), HasSubstr("r.yaml:4:1:"));
}

TEST(Rules, ReadLinesThatEndInCrAlone) {
  EXPECT_EQ(settingsFromYaml("# ours\rform: compact\r").form, Form::Compact);
  EXPECT_THAT(errorOf("# ours\rform: compact\rforc: true\r"), HasSubstr("r.yaml:3:1:"));
}

TEST(Glob, MatchesAsGitignoreDoes) {
  auto matches = [](const char *pattern, const std::string &path) {
    return matchesGlob(pattern, "/p[1]", "/p[1]/" + path);
  };
  EXPECT_TRUE(matches("*.cl", "a/b/k.cl"));
  EXPECT_TRUE(matches("third_party/", "a/third_party/b/k.cl"));
  EXPECT_TRUE(matches("a/*.cl", "a/k.cl"));
  EXPECT_FALSE(matches("a/*.cl", "a/b/k.cl"));
  EXPECT_FALSE(matches("b/*.cl", "a/b/k.cl"));
  EXPECT_TRUE(matches("a/**/k.cl", "a/k.cl"));
  EXPECT_TRUE(matches("a/**/k.cl", "a/b/c/k.cl"));
  EXPECT_FALSE(matches("./k.cl", "a/k.cl"));
  EXPECT_TRUE(matches("../q/k.cl", "../q/k.cl"));
  EXPECT_TRUE(matches("/q/*.cl", "../q/k.cl"));
  EXPECT_FALSE(matches("*.cl", "../q/k.cl"));
}

} // namespace
} // namespace unspill::test
