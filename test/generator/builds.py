"""The builds of one kernel, and conditionals whose arms they take. The first build is the known one."""
import random
import re
from dataclasses import dataclass, field

from parts import Part

# Every N and M is within the sizes of declarations.py.
KNOWN_NUMBERS = "-DN=6 -DT=ushort"
OTHER_NUMBERS = ("-DN=2 -DT=uchar -DM=8", "-DN=11 -DT=uint -DM=3", "-DN=7 -DT=ulong -DM=4")
SWITCH_NAMES = ("FAST", "WIDE", "EXTRA", "TUNED", "LEVEL", "VARIANT")


@dataclass(frozen=True)
class State:
    option: str
    test: str  # true under this state's option and under no other of the same switch


Switch = tuple[State, ...]  # the known build has the first


def opening(test: str, short: bool) -> str:
    if short and (match := re.fullmatch(r"(!?)defined\((\w+)\)", test)):
        return f"#ifndef {match[2]}\n" if match[1] else f"#ifdef {match[2]}\n"
    return f"#if {test}\n"


@dataclass
class Builds:
    random: random.Random
    switches: list[Switch] = field(default_factory=list)
    werror: range = range(0)  # the builds that have -Werror
    is_brief: bool = False  # whether all switches change together, which makes three builds at most

    def add(self, *states: State) -> Switch:
        self.switches.append(states)
        return states

    def switch(self, count: int = 2) -> Switch:
        """A switch of two or three states. Reuse keeps the builds few, and ties conditionals together."""
        fitting = [switch for switch in self.switches if len(switch) == count]
        if fitting and self.random.random() < 0.3 * (len(self.switches) + 1):
            return self.random.choice(fitting)
        name = f"{self.random.choice(SWITCH_NAMES)}_{len(self.switches)}"
        if count == 3:
            states = [State(f"-D{name}=1", f"{name} == 1"), State(f"-D{name}=2", f"{name} == 2"),
                      State(f"-D{name}=5", f"{name} > 2")]
            return self.add(*self.random.sample(states, 3))
        absent, present = State("", f"!defined({name})"), State(f"-D{name}", f"defined({name})")
        return self.add(*self.random.choice(
            [(absent, present)] * 5 + [(present, absent)] * 2 + [
                (State(f"-D{name}=0", f"!{name}"), State(f"-D{name}=1", name)),
                (State("", f"{name} < 2"), State(f"-D{name}=2", f"{name} >= 2")),
                (State("", "N == 6"), State("", "N != 6"))]))

    def conditional(self, *arms: str | Part, kind: str = "", switch: Switch = ()) -> Part:
        """Each arm is whole lines. The known build takes the first, which is also the simpler text."""
        states = switch or self.switch(len(arms))
        written = [(state.test, arm) for state, arm in zip(states, arms, strict=True) if arm != ""]
        self.random.shuffle(written)
        pieces = [opening(written[0][0], self.random.random() < 0.8), written[0][1]]
        for count, (test, arm) in enumerate(written[1:], 2):
            pieces += ["#else\n" if count == len(arms) else f"#elif {test}\n", arm]
        return Part(*pieces, "#endif\n", simpler=arms[0], kind=kind)

    def lines(self, code: str, options: str = "") -> Part:
        """The known build, each other state alone, and all switches changed along with the numbers.

        A change of the numbers sends a guarded rewrite to its fallback, which would hide a fault
        in the arms, so the switches also change without them. Every build has `options`.
        """
        known = [switch[0].option for switch in self.switches]
        builds = [[KNOWN_NUMBERS, *known]]
        if self.is_brief:
            builds.append([KNOWN_NUMBERS, *(switch[1].option for switch in self.switches)])
        for at, switch in enumerate([] if self.is_brief else self.switches):
            builds += [[KNOWN_NUMBERS, *known[:at], state.option, *known[at + 1:]] for state in switch[1:]]
        numbers = self.random.choice(OTHER_NUMBERS) if re.search(r"\b[NMT]\b", code) else KNOWN_NUMBERS
        builds.append([numbers, *(switch[-1].option for switch in self.switches)])
        texts = list(dict.fromkeys(" ".join(filter(None, [*build, options])) for build in builds))
        if self.werror.start:
            texts.insert(0, texts[0])
        strict = Part(" -Werror", simpler="", kind="werror")
        return Part(*(Part("// flags: ", text, strict if at in self.werror else "", "\n",
                           simpler="" if at else None) for at, text in enumerate(texts)))
