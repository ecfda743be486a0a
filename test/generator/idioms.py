"""Whole statements in the shapes that real kernels use. Each returns None where it does not fit."""
from expressions import element, expression, index, stored, whole_element
from parts import Part, fill
from scopes import INPUT_WORDS, Array, Scope


def flat_array(scope: Scope, *types: str, least: int = 2) -> Array | None:
    """A writable array of one dimension and scalar elements, whose type can be named here."""
    arrays = [array for array in scope.arrays
              if array.writable and array.element.stable and len(array.sizes) == len(array.element.members) == 1
              and array.sizes[0].least >= least and (not types or array.element.type in types)]
    return scope.pick(*arrays) if arrays else None


def over(array: Array, template: str, *values: object) -> Part:
    """In `template`, @a is the array, @n its size and @t its element type."""
    for key, text in (("@a", array.name), ("@n", array.sizes[0].text), ("@t", array.element.type)):
        template = template.replace(key, text)
    return fill(template + "\n", *values)


def sorting(scope: Scope) -> Part | None:
    if not (array := flat_array(scope)) or array.sizes[0].most > 16:
        return None
    if scope.chance(0.4):
        return over(array, """for (int round = 0; round < 3; round++) {
            @t v = $;
            x = x * 1664525u + 12345u;
            if (v < @a[@n - 1]) {
            int at = @n - 1;
            while (at > 0 && @a[at - 1] > v) {
            @a[at] = @a[at - 1];
            at--;
            }
            @a[at] = v;
            h += at;
            }
            }""", stored(array, expression(scope, 1)))
    return over(array, scope.pick("""for (int next = 1; next < @n; next++) {
        @t v = @a[next];
        int at = next - 1;
        while (at >= 0 && @a[at] > v) {
        @a[at + 1] = @a[at];
        at--;
        }
        @a[at + 1] = v;
        }""", """for (int next = 1; next < @n; next++)
        for (int at = next; at > 0 && @a[at - 1] > @a[at]; at--) {
        @t held = @a[at];
        @a[at] = @a[at - 1];
        @a[at - 1] = held;
        }""", """{
        int best = 0;
        for (int at = 1; at < @n; at++)
        if (@a[at] < @a[best])
        best = at;
        @a[best] = @a[0];
        h += best;
        }"""))


def cursor(scope: Scope) -> Part | None:
    if not (array := flat_array(scope)):
        return None
    return over(array, scope.pick("""{
        int top = 0;
        for (int bit = 0; bit < @n; bit++)
        if (x >> (bit & 15) & 1)
        @a[top++] = $;
        while (top > 0)
        h = h * 5 + (uint)@a[--top];
        }""", """{
        int at = 0;
        for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < @n / 2; k++)
        @a[at++] = $;
        h += at;
        }""", """{
        int head = 0;
        for (uint step = 0; step < (x & 7) + 3; step++) {
        h = h * 3 + (uint)@a[head];
        @a[head] = $;
        """ + scope.pick("head = (head + 1) % @n;", "if (++head == @n) head = 0;") + """
        }
        }""", """{
        int at = 0;
        while (at < @n && ((uint)@a[at] & 3) != ((uint)($) & 3))
        at++;
        h += at;
        }""", """for (@t *p = @a; p != @a + @n; p++) {
        h = h * 7 + (uint)*p;
        *p = $;
        }"""), stored(array, expression(scope, 1)))


def counting(scope: Scope) -> Part | None:
    if not (array := flat_array(scope, "uint", "uchar", "ushort", "ulong", "T")):
        return None
    return over(array, scope.pick(
        "for (uint step = 0; step < (h & 3) + 5; step++) {\nx = x * 1664525u + 1u;\n@a[(x >> 20) % @n]++;\n}",
        "h += @a[x++ % @n]--;", "h ^= ++@a[(x = x * 5 + 1) % @n];", "h += (@a[x % @n] += 200);",
        "@a[@a[0] % (@n - 1) + 1] ^= h;", "h += (uint)sizeof(@a) / sizeof(@a[0]);"))


def views(scope: Scope) -> Part | None:
    if scope.chance(0.2) and (array := flat_array(scope, "float")):
        return over(array, "h += (uint)(4 * fract((float)(x & 63) / 4, &@a[$]));", index(scope, array.sizes[0]))
    if scope.chance(0.2):
        return fill("""{
            union { uint words[2]; uchar bytes[8]; } both;
            both.words[0] = x;
            both.words[1] = $;
            both.bytes[""" + scope.pick("5", "h & 7") + """] ^= 0x5a;
            h += both.words[1] + both.bytes[""" + scope.pick("2", "x & 7") + "];\n}\n", expression(scope, 1))
    if scope.chance(0.15):
        return Part("{\nuint4 v = (uint4)(x, h, 3, 4);\n", scope.pick(
            "((uint *)&v)[x & 3] += 9;\n",
            "for (uint k = 0; k < 3; k++)\nv += shuffle(v, (uint4)(k, k + 1, k + 2, 0));\n"),
            "h += v.x ^ v.y * v.z + v.w;\n}\n")
    if not (array := flat_array(scope, "uint", least=4)):
        return None
    return over(array, scope.pick(
        "vstore2(vload2(0, @a + 1) + x, 1, @a);", "h += vload3(0, &@a[1]).z;",
        "vstore4(vload4(0, @a).wzyx, 0, @a);", "h += vload2(x & 1, @a).y;",
        "((uchar *)@a)[5] ^= x;", "h += ((uchar *)@a)[x & 15];", "((uchar *)&@a[1])[h & 7] = x;",
        "{\nuint *p = &@a[x & 1];\np[1] += p[2];\n}", "{\nuint *p = @a, *q = p + 2;\nq[-1] ^= *p + q[1];\n}",
        "{\nuint *p = x & 8 ? @a : @a + 2;\n*p++ = h;\nh += *p;\n}"))


def copying(scope: Scope) -> Part | None:
    if not (arrays := [array for array in scope.arrays if array.writable]):
        return None
    array = scope.pick(*arrays)
    if scope.chance(0.5):
        return fill("$ = $;\n", whole_element(scope, array), whole_element(scope, array))
    scope.unit.define("#define MIX(to, from) do { to = (uint)(from) & 63; h += (uint)(from); } while (0)\n")
    return fill("MIX($, $);\n", element(scope, array), expression(scope, 1))


def waiting(scope: Scope) -> Part | None:
    if not scope.may_wait:
        return None
    slot = scope.random.randrange(4)
    # `seen` and `written` are one buffer in some launches.
    return fill(scope.pick(f"""barrier(CLK_GLOBAL_MEM_FENCE);
        if (lane == lanes - 1)
        written[group * 4 + {slot}] = $;
        barrier(CLK_GLOBAL_MEM_FENCE);
        h += seen[group * 4 + {slot}];
        """, """exchange[lane] = $;
        barrier(CLK_LOCAL_MEM_FENCE);
        h += exchange[(lane + 1) % lanes];
        barrier(CLK_LOCAL_MEM_FENCE);
        """), expression(scope, 1))


def streaming(scope: Scope, stream: str = "stream") -> Part | None:
    """Loops over uniform loads. `stream` holds just `count` words, so a load too many is seen."""
    if not scope.in_kernel:
        return None
    head, value = scope.pick(
        *[("for (int p = 0; p < count; p++)", "stream[p]")] * 4,
        ("for (int p = count - 1; p >= 0; p--)", "stream[p]"),
        ("for (uint p = 1; p < count; p += 2)", "(stream[p] ^ stream[p - 1])"),
        ("for (int p = 0; p <= count - 1; ++p)", "(stream[p] + u[group + p])"),
        ("for (int p = 0; p < count; p++)", "u[stream[p] & 63]"),
        ("for (int p = 0; p < count; p++)", f"u[count ? 5 : {INPUT_WORDS}]"),
        ("for (int p = 0; p < count + 3; p++)", "(p < count ? stream[p] : 1)"),
        ("for (int p = 0; p < count / 2; p++)", "vload2(p, stream).y"),
        ("for (int p = 0; p < count; p++)", "((__global const uchar *)stream)[p * 4 + 1]"),
        ("for (int p = 0; p < (x & 3) && p < count; p++)", "stream[p]"),
        ("for (int c = 0; c < count / 3; c++)\nfor (int p = 0; p < 3; p++)", "stream[c * 3 + p]"),
        ("for (int p = 0; p < 4; p++)", "seen[group * 4 + p]"),
        ("for (int p = 0; p < 12; p++)", "u[group * 12 + p]"),
        ("for (int p = 0; p < 9; p++)", "u[get_global_id(0) / get_local_size(0) * 9 + p]"),
        ("for (int p = 0; p < 5000; p++) {\nif (p >= count)\nbreak;", "stream[p]"))
    value, after = value.replace("stream", stream), Part()
    if constant := scope.sometimes(0.6, scope.hooks.constants):
        # Three steps of at most 261 trips stay within `u`.
        head, value = "for (int p = 0; p < count; p++)", f"u[p * ({constant.text} - 1)]"
        if rebind := scope.sometimes(0.7, scope.hooks.rebindings):
            after = Part(rebind(scope), Part(f"h += u[p * ({constant.text} - 1) + 1];\n", simpler=""))
    before = Part(scope.pick(*[""] * 5, "if ((x >> p % 8) & 1)\ncontinue;\n", "if (h % 11 == 0)\nbreak;\n",
                             "out[item * 2 + 1] += h;\n", "atomic_add(total, x);\n"), simpler="")
    opening = "\n" if "{" in head else " {\n"
    return Part(head, opening, before, fill(f"h = h * 33 + ({value} ^ $);\n$}}\n", expression(scope, 1), after))


IDIOMS = (sorting, cursor, cursor, counting, counting, views, views, copying, waiting, streaming, streaming)
