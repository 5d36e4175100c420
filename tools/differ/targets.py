"""The configurations that are compiled, and sets of processors as patterns."""
import re
from dataclasses import dataclass

ALL = "gfx"
GFX7_UP = "gfx(?!6)"
GFX8_UP = "gfx(?![67])"
GFX9_UP = "gfx(?![678])"
BEFORE_GFX10 = "gfx[6-9]"
BEFORE_GFX11 = "gfx(?!1[12])"
BEFORE_GFX12 = "gfx(?!12)"
GFX8_TO_10 = "gfx([89]|10)"
GFX10 = "gfx10"
GFX10_UP = "gfx1"
GFX11 = "gfx11"
GFX12 = "gfx12(0|-)"
GFX12_UP = "gfx12"
GFX125 = "gfx125"
MATRIX = "gfx9(08|0a|42|50|-4)"
GFX90A_UP = "gfx9(0a|42|50|-4)"
GFX942_UP = "gfx9(42|50|-4)"
GFX950 = "gfx950"
DOT = "gfx9(06|08|0a|42|50|-4)|gfx10(3|-3)"
IMAGES = "gfx(?!9(42|50|-4)|125)"
FP8 = f"gfx9(42|50)|{GFX12}"
RAYS = f"gfx10(3|-3)|{GFX11}|{GFX12}"
TO_LDS = "gfx(9|10)"
GRAPHICS = "gfx(?!9(0a|42|50|-4)|125)"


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
        return 32 if re.match(GFX10_UP, self.name) and not self.name.endswith("/64") else 64

    def is_in(self, processors: str) -> bool:
        """The pattern may go on to the wave size."""
        return bool(re.match(processors, f"{self.processor}/{self.wave}"))

    @property
    def features(self) -> list[str]:
        named = [each[-1] + each[:-1] for each in self.id.split(":")[1:]]
        return named + ([f"+wavefrontsize{self.wave}"] if self.is_in(GFX10_UP) else [])


DEFAULT_TARGETS = """
    gfx600 gfx701 gfx801:xnack+ gfx803 gfx900:xnack- gfx906:xnack+ gfx908:xnack- gfx90a:xnack-
    gfx90a:xnack+ gfx942:xnack- gfx950:xnack- gfx9-generic:xnack- gfx9-4-generic:xnack-
    gfx1010:xnack- gfx1012:xnack+/64 gfx10-1-generic:xnack- gfx1030 gfx1036/64 gfx10-3-generic
    gfx1100 gfx1101/64 gfx1151 gfx1153/64 gfx11-generic gfx1200/64 gfx1201 gfx12-generic gfx1250
    gfx1251""".split()
