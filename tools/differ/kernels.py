"""Random kernels and functions in LLVM IR, with nested branches and loops."""
import re
from dataclasses import dataclass
from random import Random

from differ.operations import MATRICES, THEMES, TYPES, WAVE32_MATRICES, Operation
from differ.targets import Target

POINTERS = {"global": "ptr addrspace(1)", "constant": "ptr addrspace(4)", "flat": "ptr",
            "lds": "ptr addrspace(3)", "private": "ptr addrspace(5)"}
DESCRIPTORS = {"buffer": "ptr addrspace(8)", "image": "<8 x i32>", "sampler": "<4 x i32>"}
PARAMETERS = ("ptr addrspace(1) %global, ptr addrspace(4) %constant, ptr addrspace(3) %lds, "
              "i64 %address, ptr %callee, i32 %count")
DEEPEST = 3


@dataclass
class Value:
    kind: str
    name: str
    used: bool = False


class Function:
    def __init__(self, random: Random, target: Target) -> None:
        self.random = random
        self.lines: list[str] = []
        self.block = "entry"
        self.values = [Value("uniform", "%count", True), Value("i32", "%lane", True)]
        themes = [theme + (WAVE32_MATRICES if theme is MATRICES and target.wave == 32 else [])
                  for theme in THEMES]
        themes = [[row for row in theme if target.is_in(row[0])] for theme in themes]
        self.themes = [theme for theme in themes if theme]
        self.weights = [random.random() ** 2 for _ in self.themes]

    def fresh(self) -> str:
        self.lines.append("")
        return f"n{len(self.lines)}"

    def emit(self, text: str) -> str:
        name = f"%{self.fresh()}"
        self.lines.append(f"  {name} = {text}")
        return name

    def start(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    def value(self, kind: str) -> str:
        """Recent values are preferred, since hazards need their producers near."""
        found = [each for each in self.values if each.kind == kind][-3:]
        if not found:
            self.perform(("", kind, "icmp ne $i32, 7" if kind == "i1"
                          else f"load {TYPES[kind]}, $global"))
            return self.value(kind)
        chosen = self.random.choice([*found, found[-1]])
        chosen.used = True
        return chosen.name

    def operand(self, match: re.Match[str]) -> str:
        bare, kind = match.groups()
        if kind == "order":
            scope = self.random.choice(["workgroup", "agent", "one-as"])
            return f'syncscope("{scope}") {self.random.choice(["monotonic", "acquire", "seq_cst"])}'
        if kind in DESCRIPTORS:
            loaded = self.emit(f"load {DESCRIPTORS[kind]}, ptr addrspace(4) %constant")
            return f"{DESCRIPTORS[kind]} {loaded}"
        if kind in POINTERS:
            index = self.value(self.random.choice(["i32", "i32", "uniform"]))
            place = self.emit(f"getelementptr <4 x i32>, {POINTERS[kind]} %{kind}, i32 {index}")
            return f"{POINTERS[kind]} {place}"
        return self.value(kind) if bare else f"{TYPES.get(kind, 'i32')} {self.value(kind)}"

    def perform(self, operation: Operation) -> None:
        _, kind, text = operation
        text = re.sub(r"@+", lambda at: "@llvm." if at[0] == "@@" else "@llvm.amdgcn.", text)
        text = re.sub(r"\$(_?)(\w+)", self.operand, text)
        if kind:
            self.values.append(Value(kind, self.emit(text)))
        else:
            self.lines.append(f"  {text}")

    def close_scope(self, first: int) -> None:
        """Stores what nothing has used, or llc would drop it."""
        for each in self.values[first:]:
            if not each.used:
                self.perform(("", "", f"store {TYPES.get(each.kind, 'i32')} {each.name}, $global"))
        del self.values[first:]

    def arm(self, block: str, join: str, kind: str, depth: int) -> str:
        self.start(block)
        first = len(self.values)
        self.statements(self.random.randrange(5), depth + 1)
        result = self.value(kind)
        self.close_scope(first)
        self.lines.append(f"  br label %{join}")
        return f"[{result}, %{self.block}]"

    def branch(self, kind: str, depth: int) -> None:
        tested = self.value(self.random.choice(["i32", "uniform"]))
        # Plain tests of one value could rule each other out, and leave mutants in dead code.
        mixed = self.emit(f"mul i32 {tested}, {self.random.randrange(3, 1 << 20, 2)}")
        condition = self.emit(f"icmp ult i32 {mixed}, 99")
        yes, no, join = self.fresh(), self.fresh(), self.fresh()
        self.lines.append(f"  br i1 {condition}, label %{yes}, label %{no}")
        arms = [self.arm(block, join, kind, depth) for block in (yes, no)]
        self.start(join)
        self.values.append(Value(kind, self.emit(f"phi {TYPES[kind]} {', '.join(arms)}")))

    def loop(self, kind: str, depth: int) -> None:
        initial, bound = self.value(kind), self.value(self.random.choice(["i32", "uniform"]))
        before, head, latch, after = self.block, self.fresh(), self.fresh(), self.fresh()
        self.lines.append(f"  br label %{head}")
        self.start(head)
        counter = self.emit(f"phi i32 [0, %{before}], [%{latch}.next, %{latch}]")
        carried = self.emit(f"phi {TYPES[kind]} [{initial}, %{before}], [%{latch}.value, %{latch}]")
        first = len(self.values)
        self.values += [Value("uniform", counter, True), Value(kind, carried)]
        self.statements(self.random.randrange(1, 6), depth + 1)
        self.lines.append(f"  %{latch}.value = freeze {TYPES[kind]} {self.value(kind)}")
        self.close_scope(first)
        self.lines.append(f"  br label %{latch}")
        self.start(latch)
        self.lines.append(f"  %{latch}.next = add i32 {counter}, 1")
        again = self.emit(f"icmp ult i32 %{latch}.next, {bound}")
        self.lines.append(f"  br i1 {again}, label %{head}, label %{after}")
        self.start(after)
        self.values.append(Value(kind, f"%{latch}.value"))

    def statements(self, count: int, depth: int) -> None:
        for _ in range(count):
            if depth < DEEPEST and self.random.random() < 0.12:
                nest = self.random.choice([self.branch, self.loop])
                nest(self.random.choice(["i32", "f32", "f32x4"]), depth)
            else:
                self.perform(self.random.choice(self.random.choices(self.themes, self.weights)[0]))


def function(name: str, random: Random, target: Target) -> str:
    body = Function(random, target)
    body.statements(random.randrange(3, 14), 0)
    body.close_scope(0)
    # llc would take any register for what is read from the array and was never written.
    if any("%private" in line for line in body.lines):
        body.lines.insert(0, "  call void @llvm.memset(ptr addrspace(5) %private, i8 0, i32 128, "
                             "i1 false)")
    convention = "amdgpu_kernel " if random.random() < 0.8 else ""
    return "\n".join([f"define {convention}void @{name}({PARAMETERS}) {{", "entry:",
                      "  %private = alloca [8 x <4 x i32>], addrspace(5)",
                      "  %flat = inttoptr i64 %address to ptr",
                      "  %lane = call i32 @llvm.amdgcn.workitem.id.x()",
                      *filter(None, body.lines), "  ret void", "}", ""])
