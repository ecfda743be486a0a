#include "arrays/ArrayTest.h"

namespace unspill::test {
namespace {

void expectScalarized(const std::string &source, std::string_view gone) {
  const std::string fixed = fix(source, Scalars);
  EXPECT_THAT(fixed.substr(fixed.find("kernel void k(")), Lacks(gone));
  EXPECT_TRUE(rewrites(source, Scalars));
}

TEST(ExposeUses, FollowsRowsIntoNestedHelpers) {
  expectScalarized(
      kernelWith(
          "    uint m[3][3] = {{x, 2, 3}, {4, x >> 4, 6}, {7, 8, x >> 9}};\n"
          "    h = x & 1 ? trace(m, 3) : sum(&m[0][0], 9);",
          R"(uint sum(const uint *m, int count) { uint h = 0; while (count--) h += *m++; return h; }
uint trace(uint m[][3], int n) { uint x = sum(m[1], n); for (int i = 0; i < n; i++) x += m[i][i]; return x; })"),
      "m[");
}

TEST(ExposeUses, TakesAStructApartThroughAPointer) {
  expectScalarized(
      kernelWith("    stack s = {0};\n    for (int i = 0; i < n; i++)\n        if (x >> i & 1)\n"
                 "            push(&s, i + 1);\n    h = s.top * 100 + s.item[0] + 7 * s.item[2];",
                 "typedef struct { int top; uint item[8]; } stack;\n"
                 "void push(stack *s, uint v) { s->item[s->top++] = v; }"),
      "item[");
}

TEST(ExposeUses, ViewsBytesAsWords) {
  expectScalarized(kernelWith(R"(
    uchar b[16] __attribute__((aligned(16)));
    for (int i = 0; i < 4; i++)
        ((uint *)b)[i] = in[gid + i];
    ((uint *)b)[x >> 30] += 300;
    b[x & 15] += 30;
    for (int i = 0; i < 4; i++)
        h = h * 31 + ((uint *)b)[i];)"),
                   "b[");
}

TEST(ExposeUses, KeepsTheSizeOfTheArray) {
  expectScalarized(kernelWith("    ushort a[5] = {1, 2, 3, 4, x};\n    for (int i = 0; i < sizeof "
                              "a / sizeof a[0]; i++)\n"
                              "        h += a[i] * sizeof(a);"),
                   "a[");
}

TEST(ExposeUses, RefusesAFunctionWithNoBody) {
  EXPECT_THAT(check("void keep(float *); kernel void k() { float w[64]; keep(w); }"),
              RefusedBecause("passed to 'keep', which has no body"));
}

TEST(ExposeUses, RefusesAnAddressThatIsStored) {
  EXPECT_THAT(
      check(kernelWith("uint a[4] = {x}; struct { uint *p; } box; box.p = a; h = box.p[x & 3];"),
            Scalars),
      RefusedBecause("its address is stored in 'box.p'"));
}

TEST(ExposeUses, JoinsArraysThatShareAPointer) {
  const std::string source = kernelWith(R"(
    uint even[4] = {x, 3}, odd[4];
    uint *from = even, *to = odd;
    for (int r = 0; r < n; r++) {
        for (int i = 0; i < 4; i++)
            to[i] = from[(i + 1) & 3] * 3 + from[i];
        uint *held = from;
        from = to;
        to = held;
    }
    h = from[1] + odd[2];)");
  expectScalarized(source, "odd[");
  EXPECT_TRUE(rewrites(source, Columns));
}

TEST(ExposeUses, RefusesAPointerThatMayLeadElsewhere) {
  EXPECT_THAT(
      check(kernelWith("uint a[2] = {1, 2}; uint *p = x & 1 ? a : &x; p[0]++; h = a[0] + x;"),
            Scalars),
      RefusedBecause("cannot be followed to one array"));
}

TEST(ExposeUses, FollowsAPointerToAMemberOfAnElement) {
  expectScalarized(
      kernelWith(
          "    entry e[4] = {{x, 1}, {2, 3}};\n    bump(&e[x++ & 3].value);\n    h = x + "
          "e[0].value + 5 * e[1].value;",
          "typedef struct { uint key, value; } entry;\nvoid bump(uint *p) { *p += *p + 3; }"),
      "e[");
}

TEST(ExposeUses, EvaluatesOperandsBeforeACallThatChangesThem) {
  expectScalarized(kernelWith("    uint a[2] = {x, 2};\n    h = a[0] * 3 + bump(a) + a[0];",
                              "uint bump(uint *p) { return ++p[0]; }"),
                   "a[");
}

TEST(ExposeUses, RefusesToPartAProductFromItsSum) {
  EXPECT_THAT(check(kernelWith("float a[2] = {x, 2}; h = a[0] * a[1] + bump(a);",
                               "float bump(float *p) { return ++p[0]; }"),
                    Scalars),
              RefusedBecause("must be evaluated before the call"));
}

TEST(ExposeUses, RefusesAHelperWhoseNamesTheCallerHides) {
  EXPECT_THAT(
      check(kernelWith("uint a[2] = {x, 2}; const uint bias = 1; h = bias + first(a);",
                       "constant uint bias = 7;\nuint first(uint *p) { return p[0] + bias; }"),
            Scalars),
      RefusedBecause("'bias' would mean something else"));
}

TEST(ExposeUses, NamesTheSettingThatLimitsInlining) {
  EXPECT_THAT(check(kernelWith("uint a[80] = {0}; put(a, x); h = a[1];",
                               "void put(uint *p, uint v) { p[v & 7] = v; }"),
                    "max-inlined-nodes: 5"),
              RefusedBecause("raise max-inlined-nodes"));
}

TEST(ExposeUses, RefusesToCopyByMembersToATargetThatMoves) {
  EXPECT_THAT(check(kernelWith("node s = {1, {x}}; s.v[x & 1]++; global node *p = (global node "
                               "*)out; p[p->next] = s;",
                               "typedef struct { int next; int v[2]; } node;"),
                    Scalars),
              RefusedBecause("used as a whole"));
}

TEST(ExposeUses, RefusesAHelperUnderOtherFloatingPointPragmas) {
  EXPECT_THAT(check(kernelWith("float a[2] = {x, 2}; h = sum(a);",
                               "#pragma OPENCL FP_CONTRACT OFF\nfloat sum(float *p) { return p[0] "
                               "* p[1] + 1; }\n#pragma OPENCL FP_CONTRACT ON"),
                    Scalars),
              RefusedBecause("floating-point pragmas"));
}

} // namespace
} // namespace unspill::test
