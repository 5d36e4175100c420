"""Seeds and dictionaries for the fuzz targets, made from the project's fixtures, examples, docs and
sources. Binaries, listings and MIR need LLVM's tools, lld and Clang's tools."""
import base64
import hashlib
import json
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import llvm

ROOT = Path(__file__).resolve().parent.parent
LITERAL = r'"(?:[^"\\\n]|\\.)*"'
MAX_WORD = 64  # libFuzzer's limit.
CASES_PER_STREAM = 10  # One in so many cases also becomes a stream.
MIR_PROCESSORS = ("gfx942", "gfx1100", "gfx1250")
WORD_PROCESSORS = ("gfx900", "gfx1030", "gfx1100", "gfx1201")  # As in tests/fuzz/machine_words.c.

KERNEL = """\
.text
.globl k
.protected k
.p2align 8
.type k,@function
k:
global_load_dword v4, v[0:1], off
s_cbranch_scc1 k
s_getpc_b64 s[4:5]
s_add_u32 s4, s4, f@rel32@lo+4
s_addc_u32 s5, s5, f@rel32@hi+12
s_swappc_b64 s[30:31], s[4:5]
s_endpgm
.globl f
.hidden f
.type f,@function
f:
v_mul_f32 v6, v4, v4
s_setpc_b64 s[30:31]
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 40
.end_amdhsa_kernel
"""

BINARIES = f"""\
mc='{llvm.tool("llvm-mc")} -filetype=obj'
for cpu in gfx900 gfx1030; do
    $mc -triple=amdgcn-amd-amdhsa -mcpu=$cpu -g -fdebug-compilation-dir=. k.s -o $cpu.o
    {llvm.tool("ld.lld")} -shared -z max-page-size=256 --strip-debug $cpu.o -o $cpu.co
done
{llvm.tool("llvm-objcopy")} --compress-debug-sections=zlib gfx900.o packed.o
$mc -triple=amdgcn-amd-amdpal -mcpu=gfx1030 pal.s -o pal.o
gpu=hipv4-amdgcn-amd-amdhsa-
bundle="{llvm.tool("clang-offload-bundler")} --type=o --input=/dev/null
    --input=gfx900.co --input=gfx1030.co
    --targets=host-x86_64-unknown-linux-gnu-,$gpu-gfx900,$gpu-gfx1030"
$bundle --output=plain.hipfb
$bundle --compress --output=packed.hipfb
{llvm.tool("llvm-offload-binary")} -o offload.bin \
    --image=file=gfx900.co,triple=amdgcn-amd-amdhsa,arch=gfx900
printf '.section .hip_fatbin,"a"\\n.incbin "plain.hipfb"\\n' |
    $mc -triple=x86_64-linux-gnu -o host.o
{llvm.tool("llvm-ar")} rc archive.a gfx900.o pal.o
cp pal.o a_name_of_more_than_16_bytes.o
for format in bsd coff bigarchive; do
    {llvm.tool("llvm-ar")} rc --format=$format $format.a a_name_of_more_than_16_bytes.o
done
{llvm.tool("llvm-ar")} rc --thin thin.a pal.o
zip -q0 stored.zip pal.o k.s
zip -q deflated.whl packed.hipfb archive.a stored.zip
for name in plain.tar packed.tgz packed.tar.xz packed.tar.zst packed.tar.bz2; do
    tar -b1 -caf $name pal.o k.s
done
{llvm.tool("llvm-ar")} rc package.deb packed.tgz
"""

PAL = """\
.type main,@function
main:
s_endpgm
.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages:
      .cs: {.entry_point_symbol: main, .wavefront_size: 64}
.end_amdgpu_pal_metadata
"""

# One wave, since running several would take nearly all of the fuzzer's time.
DUMP = """\
shader: MESA_SHADER_COMPUTE
workgroup_size: 32, 1, 1
max_subgroup_size: 32
min_subgroup_size: 32
ACO shader stage: compute_cs
Compute Shader
disasm:
BB0:
{code}BB1:
\ts_endpgm ; {end}

/* constant data */
[000000] 3f800000

Vertex prolog:

DISASM:
BB0: ; wavelint: lds=512
\ts_nop 0 ; bf800000
\t(then repeated 2 times)
\ts_endpgm ; {end}
"""


def texts(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            yield path.read_text()


def c_strings(*patterns: str) -> Iterator[str]:
    """The string literals of C files, with neighbours joined."""
    for text in texts(*patterns):
        for run in re.findall(rf"'\\?.'|((?:{LITERAL}\s*)+)", text):
            joined = "".join(literal[1:-1] for literal in re.findall(LITERAL, run))
            yield joined.encode().decode("unicode_escape")


def doc_blocks(language: str) -> Iterator[str]:
    for text in texts("README.md", "docs/*.md"):
        yield from re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def fixture_cases() -> Iterator[str]:
    """The cases without their expectations."""
    for text in texts("tests/checks/fixtures/**/*.s"):
        yield from re.split(r"^; ---.*\n", re.sub(r" *; expect.*", "", text), flags=re.M)[1:]


def binaries() -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        Path(folder, "k.s").write_text(KERNEL)
        Path(folder, "pal.s").write_text(PAL)
        subprocess.check_call(["sh", "-ec", BINARIES], cwd=folder)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()
                if path.suffix != ".s"}


def assembly_seeds() -> Iterator[str | bytes]:
    yield KERNEL
    yield PAL
    yield from texts("examples/*.s")
    yield from doc_blocks("asm")
    yield from fixture_cases()
    yield from (text for text in c_strings("tests/readers/assembly_test.c",
                                           "tests/readers/expansion_test.c",
                                           "tests/engine/fixer_test.c",
                                           "tests/readers/listing_test.c")
                if text.count("\n") > 1)
    made = binaries()
    for name in ("gfx900.o", "gfx1030.co"):
        for options in ("-d", "-drl"):
            yield subprocess.check_output([llvm.tool("llvm-objdump"), options, "-"],
                                          input=made[name])


def bundle_seeds() -> Iterator[str | bytes]:
    made = binaries()
    yield from made.values()
    image = made["pal.o"]
    index = (b"\x82\xa5blobs\x91\x82\xa6offset\x10\xa4size\xcd" + len(image).to_bytes(2, "big")
             + b"\xa3toc\x81\xa6a.so#0\x81\xa3gfx\x81\xa7ordinal\0")
    yield b"KPAK\1\0\0\0" + (16 + len(image)).to_bytes(8, "little") + image + index


def source_seeds() -> Iterator[str | bytes]:
    yield from texts("examples/*.ll", "tests/readers/modules/inlined.ll")
    yield "\t.loc\t0 6 14 ; tile.h:6:14 @[ k.hip:3:7 @[ k.hip:9 ] ]\n\ts_nop 0\n.Lfunc_end0:\n"
    for text in c_strings("tests/compile/*.c"):
        yield text.replace("'", '"')
        yield json.dumps([{"directory": ".", "file": "k.hip", "command": text}])


def encoded_cases() -> Iterator[tuple[int, list[tuple[str, bytes]]]]:
    """The cases that LLVM assembles for one of WORD_PROCESSORS: its number, and each instruction
    with its bytes. A branch leads to the next instruction."""
    for case in fixture_cases():
        for number, processor in enumerate(WORD_PROCESSORS):
            if f"target={processor}" not in case:
                continue
            done = subprocess.run(
                [llvm.tool("llvm-mc"), "-triple=amdgcn", f"-mcpu={processor}", "-show-encoding"],
                input=case, text=True, capture_output=True)
            if not done.returncode:
                yield number, [
                    (text, bytes(int(byte, 16) if "x" in byte else 0 for byte in code.split(",")))
                    for text, code in re.findall(r"\t(.*?) *; encoding: \[(.*)\]", done.stdout)]


def dump_seeds() -> Iterator[str | bytes]:
    for number, code in encoded_cases():
        rows = ("\t" + re.sub(r"(branch\w*) .*", r"\1 BB1", text) + " ; "
                + " ".join(data[at:at + 4][::-1].hex() for at in range(0, len(data), 4)) + "\n"
                for text, data in code)
        end = "bfb00000" if WORD_PROCESSORS[number][:5] in ("gfx11", "gfx12") else "bf810000"
        yield str(number) + DUMP.format(code="".join(rows), end=end)


def word_seeds() -> Iterator[str | bytes]:
    for number, code in encoded_cases():
        words = b"".join(data for _, data in code)
        yield bytes([number]) + words
        yield bytes([number]) + words.ljust(256, b"\0") + words + b"\xff" * 8


def expression_seeds() -> Iterator[str | bytes]:
    yield from c_strings("tests/readers/expression_test.c")


def stream_seeds() -> Iterator[str | bytes]:
    yield from texts("examples/*.json")
    yield from doc_blocks("json")
    for text in c_strings("tests/readers/stream_test.c", "tests/project/settings_test.c"):
        text = text.replace("'", '"')
        if text.startswith('{"'):
            yield text
            key = "blocks" if '"successors"' in text else "instructions"
            yield f'{{"target":"gfx900","{key}":[{text}]}}'
    for case in list(fixture_cases())[::CASES_PER_STREAM]:
        target = re.search(r"target=(\S+)", case)
        lines = (line.split(";")[0].strip() for line in case.splitlines())
        items = [{"label": line[:-1]} if line[-1] == ":" else line
                 for line in lines if line and (line[0] != "." or line[-1] == ":")]
        yield json.dumps({"target": target[1] if target else "gfx900", "instructions": items})


def framing_seeds() -> Iterator[str | bytes]:
    including = {"target": "gfx900", "text": '.include "a"', "files": {"i/a": "s_nop N"},
                 "include_dirs": ["i"], "defsym": {"N": 1}}
    calls = [("version", None), ("targets", []), ("explain", {"rule": "wait/read-before-load"}),
             ("check", including), ("check", json.loads(next(texts("examples/stream.json")))),
             ("check", {"binary": base64.b64encode(binaries()["pal.o"][:256]).decode()})]
    requests = [{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
                for method, params in calls]
    messages = [*map(json.dumps, [*requests, requests[:1] * 2]), *doc_blocks("json")]
    for message in (message.replace("\n", "") for message in messages):
        yield f"{message}\r\n\n{messages[0]}\n"
        yield f"Content-Length: {len(message)}\r\nContent-Type: a/b\r\n\r\n{message}" * 2


def mir_seeds() -> Iterator[str | bytes]:
    yield from doc_blocks("yaml")
    for text in c_strings("tests/readers/mir_test.c"):
        if "body:" in text:
            yield text
        elif re.search(r"\b[A-Z]+_[A-Z]", text):
            yield "---\nname: f\nbody: |\n  bb.0:\n" + re.sub(r"(?m)^(?=.)", "    ", text) + "\n"
    for module in [*ROOT.glob("tests/readers/modules/mixed.ll"), *ROOT.glob("examples/*.ll")]:
        for processor in MIR_PROCESSORS:
            text = subprocess.check_output(
                [llvm.tool("llc"), "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={processor}",
                 "-simplify-mir", "-stop-after=branch-relaxation", "-o", "-", module], text=True)
            yield text
            yield from (f"# wavelint: target={processor}\n{function}"
                        for function in re.findall(r"^---\n.*?^\.\.\.\n", text, re.M | re.S))


# For each target: its seeds, and the sources whose short strings are its dictionary.
SOURCES: dict[str, tuple[Callable[[], Iterator[str | bytes]], list[str]]] = {
    "assembly": (assembly_seeds, ["readers/*.c", "readers/assembly/*.c", "readers/syntax/*.c",
                                  "readers/listing/*.c", "readers/comments/*.c",
                                  "readers/text/*.c"]),
    "bundles": (bundle_seeds, ["readers/machine/*.c", "readers/containers/*.c"]),
    "dumps": (dump_seeds, ["readers/listing/radv/*.c", "readers/listing/rows.c",
                           "readers/comments/annotation.c"]),
    "expressions": (expression_seeds, ["readers/text/expression.c"]),
    "framing": (framing_seeds, ["protocol/*.c", "lsp/transport/framing.c"]),
    "mir": (mir_seeds, ["readers/mir/*.c", "readers/comments/annotation.c"]),
    "sources": (source_seeds, ["compile/*.c", "readers/comments/annotation.c"]),
    "streams": (stream_seeds, ["readers/stream/*.c", "readers/comments/annotation.c",
                               "protocol/params_json.c", "project/*.c"]),
    "words": (word_seeds, []),
}
EXTREMES = ["-1", "255", "256", "65535", "2147483647", "2147483648", "4294967295", "4294967296",
            "9223372036854775807", "-9223372036854775808", "0xffffffffffffffff", "\r\n", "\f"]


def dictionary(patterns: list[str]) -> str:
    words = {word for word in c_strings(*patterns)
             if 1 < len(word) < MAX_WORD and not re.search(r"%|\.h$|\w \w", word)}
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word.encode("latin-1")) + '"\n'
                   for word in sorted(words) + EXTREMES)


def prepare(target: str, folder: Path) -> None:
    """Writes `seeds/` and `dictionary` in the folder."""
    seeds, patterns = SOURCES[target]
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for seed in seeds():
        data = seed.encode() if isinstance(seed, str) else seed
        (folder / "seeds" / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)
    (folder / "dictionary").write_text(dictionary(patterns))
