#include "CudaWorkspace.h"

namespace unspill::test {
namespace {

/// Recording parses nothing, so it needs no toolkit.
class CudaRecord : public CudaWorkspace {
protected:
  void SetUp() override {}
};

TEST_F(CudaRecord, GivesTheSizesThatWereSeenToTheRules) {
  writeApplication(scale, "launch(k, 2, 32, 512, in, out, 3); launch(k, 1, 64, 0, in, out, 3);");
  EXPECT_THAT(unspill({"record", "--", "./app"}),
              Exits(0, AllOf(HasSubstr("1 CUDA kernel"), HasSubstr("max-work-group-size: 64"),
                             HasSubstr("local-argument-bytes: 512"), Not(HasSubstr("offset")))));
  EXPECT_THAT(unspill({"rules", "--file", "k.cu", "--kernel", "k"}),
              Exits(0, HasSubstr("observed-work-group-size: [64")));
}

TEST_F(CudaRecord, NamesAnInstanceOfATemplateAsItsSourceDoes) {
  writeApplication("namespace n { template <class T> __global__ void fill(T *p) { *p = 1; } }",
                   "launch(n::fill<float>, 1, 8, 0, out);");
  EXPECT_THAT(unspill({"record", "--", "./app"}),
              Exits(0, HasSubstr("kernels: [fill]\n    work-group-size: [8]")));
}

TEST_F(CudaRecord, KeepsWhatWasSeenBeforeTheProgramFailed) {
  writeApplication(scale, launchOfK + "return 3;");
  EXPECT_THAT(unspill({"record", "--", "./app"}),
              Exits(3, AllOf(HasSubstr("1 CUDA kernel"), HasSubstr("exited with status 3"))));
}

TEST_F(CudaRecord, SaysWhyNothingWasSeen) {
  writeApplication(scale, "");
  EXPECT_THAT(unspill({"record", "--", "true"}), Exits(0, HasSubstr("did not start CUDA")));
  EXPECT_THAT(unspill({"record", "--", "./app"}), Exits(0, HasSubstr("launched no CUDA kernel")));
  EXPECT_THAT(unspill({"record", "--", "env", "FAKE_PROFILER=1", "./app"}),
              Exits(0, HasSubstr("CUPTI does not start")));
  EXPECT_THAT(unspill({"record", "--", "env", "UNSPILL_CUDA_CUPTI=", "./app"}),
              Exits(0, HasSubstr("libcupti was not found")));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / ".unspill/rules.yaml"));
}

TEST_F(CudaRecord, ARecordingOfOpenCLReplacesIt) {
  recordApplication(scale);
  EXPECT_THAT(record("plain", reverse), Exits(0, Not(HasSubstr("CUDA"))));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / ".unspill/application.json"));
}

} // namespace
} // namespace unspill::test
