"""The configurations that are compiled, and sets of processors as patterns."""
import re
from dataclasses import dataclass

ALL = "gfx"
GFX7_UP = "gfx(?!6)"
GFX8_UP = "gfx(?![67])"
GFX9_UP = "gfx(?![678])"
BEFORE_GFX10 = "gfx[6-9]"
BEFORE_GFX12 = "gfx(?!12)"
GFX10_UP = "gfx1"
GFX11 = "gfx11"
GFX12 = "gfx12(0|-)"
GFX125 = "gfx125"
MATRIX = "gfx9(08|0a|42|50|-4)"
GFX90A_UP = "gfx9(0a|42|50|-4)"
GFX942_UP = "gfx9(42|50|-4)"
GFX950 = "gfx950"
DOT = "gfx9(06|08|0a|42|50|-4)|gfx10(3|-3)"
IMAGES = "gfx(?!9(42|50|-4)|125)"
SAMPLING = "gfx(?!9(0a|42|50|-4)|125)"


@dataclass(frozen=True)
class Target:
    """Written `gfx90a:xnack+` or `gfx1100/64`."""
    name: str

    @property
    def id(self) -> str:
        return self.name.partition("/")[0]

    @property
    def processor(self) -> str:
        return self.id.partition(":")[0]

    @property
    def wave(self) -> int:
        return 32 if self.is_in(GFX10_UP) and not self.name.endswith("/64") else 64

    def is_in(self, processors: str) -> bool:
        return bool(re.match(processors, self.processor))

    def llvm_options(self) -> list[str]:
        features = [each[-1] + each[:-1] for each in self.id.split(":")[1:]]
        features += [f"+wavefrontsize{self.wave}"] if self.is_in(GFX10_UP) else []
        system = "amd-amdhsa" if self.is_in(GFX7_UP) else "mesa-mesa3d"
        return [f"-mtriple=amdgcn-{system}", f"-mcpu={self.processor}",
                f"-mattr={','.join(features)}"]


DEFAULT_TARGETS = """
    gfx600 gfx701 gfx801:xnack+ gfx803 gfx900:xnack- gfx906:xnack+ gfx908:xnack- gfx90a:xnack-
    gfx90a:xnack+ gfx942:xnack- gfx950:xnack- gfx9-generic:xnack- gfx1010:xnack- gfx1012:xnack+/64
    gfx1030 gfx1036/64 gfx1100 gfx1101/64 gfx1151 gfx11-generic gfx1200/64 gfx1201 gfx12-generic
    gfx1250 gfx1251""".split()
