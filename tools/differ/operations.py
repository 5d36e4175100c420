"""What generated kernels do: rows of processors, result type and LLVM IR.

In the IR, `$f32` is some value of that type, `$uniform` an i32 that all lanes share, `$global` and
the like an address, and `@` stands for `@llvm.amdgcn.`.
"""
from differ.targets import (ALL, BEFORE_GFX12, DOT, FP8, GFX7_UP, GFX8_UP, GFX9_UP, GFX10_UP, GFX11,
                            GFX12, GFX90A_UP, GFX125, GFX942_UP, GFX950, GRAPHICS, IMAGES, MATRIX,
                            RAYS, TO_LDS)

TYPES = {
    "i1": "i1", "i8": "i8", "i16": "i16", "i32": "i32", "i64": "i64",
    "f16": "half", "f32": "float", "f64": "double",
    "i32x2": "<2 x i32>", "i32x3": "<3 x i32>", "i32x4": "<4 x i32>", "i32x8": "<8 x i32>",
    "f16x2": "<2 x half>", "f16x4": "<4 x half>", "f16x8": "<8 x half>", "f16x16": "<16 x half>",
    "f32x2": "<2 x float>", "f32x3": "<3 x float>", "f32x4": "<4 x float>",
    "f32x8": "<8 x float>", "f32x16": "<16 x float>", "f64x4": "<4 x double>",
}

Operation = tuple[str, str, str]

ARITHMETIC: list[Operation] = [
    *((ALL, kind, f"{op} {kind} $_{kind}, $_{kind}")
      for kind in ("i32", "i64") for op in ("add", "sub", "mul", "xor", "lshr")),
    (ALL, "i32", "udiv $i32, $_i32"),
    (ALL, "i32", "add $uniform, $_i32"),
    (ALL, "i16", "add $i16, $_i16"),
    *((ALL, kind, f"{op} ${kind}, $_{kind}")
      for kind in ("f16", "f32", "f64", "f16x2", "f32x2", "f32x4") for op in ("fadd", "fmul")),
    (ALL, "f32", "fdiv $f32, $_f32"),
    (ALL, "f64", "fdiv $f64, $_f64"),
    *((ALL, "f32", f"call afn float @@{name}($f32)") for name in ("exp2", "log2", "sqrt", "sin")),
    (ALL, "f32", "call float @rcp($f32)"),
    (GFX8_UP, "f16", "call half @rsq($f16)"),
    (ALL, "f32", "call float @@fma($f32, $f32, $f32)"),
    (ALL, "i1", "icmp ult $i32, $_i32"),
    (ALL, "i1", "fcmp olt $f32, $_f32"),
    (ALL, "i1", "xor $i1, $_i1"),
    *((ALL, kind, f"select $i1, ${kind}, ${kind}") for kind in ("i32", "f32", "i64")),
    (ALL, "f32", "uitofp $i32 to float"), (ALL, "i32", "fptosi $f32 to i32"),
    (ALL, "f16", "fptrunc $f32 to half"), (ALL, "f32", "fpext $f16 to float"),
    (ALL, "f64", "fpext $f32 to double"), (ALL, "i32", "zext $i8 to i32"),
    (ALL, "i32", "sext $i16 to i32"), (ALL, "i16", "trunc $i32 to i16"),
    (ALL, "i64", "zext $i32 to i64"), (ALL, "i32", "bitcast $f16x2 to i32"),
    (ALL, "f16x2", "insertelement $f16x2, $f16, i32 1"),
    (ALL, "f32x4", "insertelement $f32x4, $f32, i32 2"),
    (ALL, "f32", "extractelement $f32x4, i32 1"),
    (ALL, "f32", "extractelement $f32x8, i32 7"),
    (ALL, "f32", "extractelement $f32x16, $uniform"),
    (ALL, "f32x16", "insertelement $f32x16, $f32, $i32"),
    (DOT, "f32", "call float @fdot2($f16x2, $f16x2, $f32, i1 false)"),
    (DOT, "i32", "call i32 @udot4($i32, $i32, $i32, i1 false)"),
    (FP8, "i32", "call i32 @cvt.pk.fp8.f32($f32, $f32, $i32, i1 true)"),
    (FP8, "f32", "call float @cvt.f32.fp8($i32, i32 2)"),
    (GFX950, "i32", "call i32 @cvt.scalef32.pk.fp4.f32($i32, $f32, $f32, $f32, i32 1)"),
    (FP8, "i32", "call i32 @cvt.sr.fp8.f32($f32, $i32, $i32, i32 2)"),
]

LANES: list[Operation] = [
    (ALL, "uniform", "call i32 @readfirstlane($i32)"),
    (ALL, "uniform", "call i32 @readlane($i32, $uniform)"),
    (ALL, "i32", "call i32 @writelane($uniform, $uniform, $i32)"),
    (ALL, "i32", "call i32 @ds.swizzle($i32, i32 31)"),
    (ALL, "i32", "call i32 @mbcnt.lo($uniform, $i32)"),
    (ALL, "i64", "call i64 @ballot.i64($i1)"),
    (ALL, "i32", "call i32 @strict.wwm($i32)"),
    (ALL, "uniform", "call i32 @wave.reduce.umax($i32, i32 1)"),
    (GFX8_UP, "i32", "call i32 @ds.bpermute($i32, $i32)"),
    (GFX8_UP, "i32", "call i32 @update.dpp($i32, $i32, i32 273, i32 15, i32 15, i1 false)"),
    (GFX10_UP, "i32", "call i32 @mov.dpp8($i32, i32 1)"),
    (GFX10_UP, "i32", "call i32 @permlanex16($i32, $i32, $uniform, $uniform, i1 false, i1 false)"),
    (GFX11, "i32", "call i32 @permlane64($i32)"),
]

MATRICES: list[Operation] = [
    *((processors, kind, f"call {TYPES[kind]} @mfma.{name}(${source}, ${source}, ${kind}, "
                         "i32 0, i32 0, i32 0)")
      for processors, kind, name, source in (
          (MATRIX, "f32x4", "f32.4x4x1f32", "f32"), (MATRIX, "f32x4", "f32.16x16x4f32", "f32"),
          (MATRIX, "f32x16", "f32.32x32x2f32", "f32"),
          (MATRIX, "f32x16", "f32.32x32x8f16", "f16x4"),
          (MATRIX, "f32x4", "f32.16x16x16f16", "f16x4"), (MATRIX, "i32x4", "i32.4x4x4i8", "i32"),
          (GFX90A_UP, "f64", "f64.4x4x4f64", "f64"), (GFX90A_UP, "f64x4", "f64.16x16x4f64", "f64"),
          ("gfx9(42|50)", "f32x4", "f32.16x16x32.fp8.bf8", "i64"),
          (GFX950, "f32x16", "f32.32x32x16.f16", "f16x8"))),
    (GFX942_UP, "f32x4", "call <4 x float> @smfmac.f32.16x16x32.f16($f16x4, $f16x8, $f32x4, $i32, "
                         "i32 0, i32 0)"),
    (GFX125, "f32x8", "call <8 x float> @wmma.f32.16x16x32.f16(i1 false, $f16x16, i1 false, "
                      "$f16x16, i16 0, $f32x8, i1 false, i1 false)"),
    (GFX950, "f32x4", "call <4 x float> @mfma.scale.f32.16x16x128.f8f6f4($i32x8, $i32x4, $f32x4, "
                      "i32 0, i32 4, i32 0, $i32, i32 0, $i32)"),
]
WAVE32_MATRICES: list[Operation] = [
    (GFX11, "f32x8", "call <8 x float> @wmma.f32.16x16x16.f16($f16x16, $f16x16, $f32x8)"),
    (GFX12, "f32x8", "call <8 x float> @wmma.f32.16x16x16.f16($f16x8, $f16x8, $f32x8)"),
    (GFX12, "f32x8", "call <8 x float> @swmmac.f32.16x16x32.f16($f16x8, $f16x16, $f32x8, $i16)"),
]

PLACES = [(ALL, "global"), (ALL, "lds"), (ALL, "private"), (GFX7_UP, "flat")]
MOVED = ("i8", "i16", "f16", "i32", "f32", "i64", "i32x3", "f32x4")

MEMORY: list[Operation] = [
    *((processors, kind, f"load {TYPES[kind]}, ${place}")
      for processors, place in [*PLACES, (ALL, "constant")] for kind in MOVED),
    *((processors, "", f"store ${kind}, ${place}")
      for processors, place in PLACES for kind in MOVED[1::2]),
    (ALL, "uniform", "load i32, ptr addrspace(4) %constant"),
    (ALL, "i32", "load volatile i32, $global"),
    (ALL, "", "store volatile $i32, $global"),
    (GFX950, "i32x2", "call <2 x i32> @ds.read.tr8.b64($lds)"),
    (GFX125, "i32x2", "call <2 x i32> @ds.load.tr8.b64($lds)"),
    (GFX125, "i32x2", "call <2 x i32> @global.load.tr.b64($global)"),
    (GFX125, "", "call void @global.prefetch($global, i32 0)"),
    (GFX12, "", "call void @s.prefetch.data($constant, i32 1)"),
]

ATOMICS: list[Operation] = [
    *((processors, kind, f"atomicrmw {op} ${place}, ${kind} $order")
      for processors, place in PLACES if place != "private"
      for op, kind in (("add", "i32"), ("xchg", "i64"), ("fadd", "f32"))),
    (ALL, "i32", 'load atomic i32, $global syncscope("agent") acquire, align 4'),
    (ALL, "", 'store atomic $i32, $global syncscope("agent") release, align 4'),
    (ALL, "", 'fence syncscope("workgroup") acq_rel'),
    (ALL, "", "call void @s.barrier()"),
]

RESOURCES: list[Operation] = [
    *((ALL, kind, f"call {TYPES[kind]} @raw.ptr.buffer.load($buffer, $i32, $uniform, i32 0)")
      for kind in ("i16", "f32", "f32x4")),
    *((ALL, "", f"call void @raw.ptr.buffer.store(${kind}, $buffer, $i32, {offset}, i32 0)")
      for kind in ("i32", "f32x4") for offset in ("i32 0", "$uniform")),
    (ALL, "i32", "call i32 @struct.ptr.buffer.atomic.add($i32, $buffer, $i32, $i32, i32 0, i32 0)"),
    (ALL, "i32", "call i32 @raw.ptr.buffer.atomic.cmpswap($i32, $i32, $buffer, $i32, i32 0, "
                 "i32 0)"),
    (IMAGES, "f32x4", "call <4 x float> @raw.ptr.tbuffer.load($buffer, $i32, i32 0, i32 22, "
                      "i32 0)"),
    (ALL, "i32x2", "call <2 x i32> @s.buffer.load($sampler, $uniform, i32 0)"),
    (IMAGES, "f32x4", "call <4 x float> @image.load.2d(i32 15, $i32, $i32, $image, i32 0, i32 0)"),
    (IMAGES, "", "call void @image.store.1d($f32x4, i32 15, $i32, $image, i32 0, i32 0)"),
    (IMAGES, "i32", "call i32 @image.atomic.add.1d($i32, $i32, $image, i32 0, i32 0)"),
    (GRAPHICS, "f32x2", "call <2 x float> @image.sample.lz.2d(i32 3, $f32, $f32, $image, $sampler, "
                        "i1 false, i32 0, i32 0)"),
    (GRAPHICS, "f32x4", "call <4 x float> @image.gather4.lz.2d(i32 1, $f32, $f32, $image, "
                        "$sampler, i1 false, i32 0, i32 0)"),
    (RAYS, "i32x4", "call <4 x i32> @image.bvh.intersect.ray($i32, $f32, $f32x3, $f32x3, $f32x3, "
                    "$sampler)"),
    (TO_LDS, "", "call void @raw.ptr.buffer.load.lds($buffer, ptr addrspace(3) %lds, i32 4, $i32, "
                 "i32 0, i32 0, i32 0)"),
]

MACHINE: list[Operation] = [
    (ALL, "uniform", "call i32 @s.getreg(i32 6145)"),
    (ALL, "", "call void @s.setreg(i32 6145, i32 3)"),
    (ALL, "", "call void @s.sleep(i32 1)"),
    (ALL, "i64", "call i64 @@readcyclecounter()"),
    (GFX9_UP, "i64", "call i64 @@readsteadycounter()"),
    (BEFORE_GFX12, "i32", "call i32 @ds.append(ptr addrspace(3) %lds, i1 false)"),
    (GFX7_UP, "f32", "call float %callee($f32, $i32)"),
]

THEMES = [ARITHMETIC, LANES, MATRICES, MEMORY, ATOMICS, RESOURCES, MACHINE]
