"""Translate each kernel module once, and compile it for every instruction set."""

import os
import platform
from pathlib import Path

import numpy
import pythran
from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("fastmle/kernels")
GENERATED = Path("build/generated")

INSTRUCTION_SETS = {"baseline": []}
if platform.machine() == "x86_64":
    INSTRUCTION_SETS["avx2"] = ["-mavx2", "-mfma"]
    INSTRUCTION_SETS["avx512"] = [
        "-mfma",
        *(f"-mavx512{part}" for part in ("f", "cd", "dq", "bw", "vl")),
    ]

FLAGS = [
    "-std=c++17",
    "-O3",
    "-g0",
    "-fvisibility=hidden",
    # Error-free sums and products rely on each operation being rounded as written.
    "-ffp-contract=off",
    # Loops take their body as a function argument, and must not call it once a value.
    "-DCYTHON_INLINE=inline __attribute__((always_inline))",
    "-Wno-unused-function",
    # GCC 12 warns of this in its own AVX-512 headers.
    "-Wno-uninitialized",
]
CHECKED = bool(os.environ.get("FASTMLE_BUILD_CHECKED"))
SANITIZERS = [
    "-fsanitize=address,undefined",
    # It keeps every temporary vector in memory, which makes the kernels 15 times slower, and has
    # little to find: Cython declares each variable for its whole function.
    "-fno-sanitize-address-use-after-scope",
    "-O1",
    # With forced inlining, the instrumented code would take many minutes to compile.
    "-UCYTHON_INLINE",
] * CHECKED
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}


def translate(source: Path) -> Path:
    """Return the C++ file that Cython makes of `source`."""
    module = Extension(f"fastmle.kernels.{source.stem}", [str(source)], language="c++")
    [module] = cythonize([module], build_dir=str(GENERATED), compiler_directives=DIRECTIVES)
    return Path(module.sources[0])


def extension(translated: Path, instruction_set: str) -> Extension:
    """Return the build of one translated module for one instruction set."""
    # Builds of one file would share an object file, and corrupt each other in parallel.
    stub = translated.with_stem(f"{translated.stem}_{instruction_set}")
    if not stub.exists():
        stub.write_text(f'#include "{translated.name}"\n')
    return Extension(
        f"fastmle.kernels.{instruction_set}.{translated.stem}",
        [str(stub)],
        depends=[str(translated), str(KERNELS / "vector.h")],
        include_dirs=[str(KERNELS), numpy.get_include(), pythran.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        extra_compile_args=FLAGS + INSTRUCTION_SETS[instruction_set] + SANITIZERS,
        extra_link_args=SANITIZERS,
        language="c++",
    )


def extensions() -> list[Extension]:
    """Return every build, the slowest first so that parallel jobs end together."""
    chosen = os.environ.get("FASTMLE_BUILD_SIMD", ",".join(INSTRUCTION_SETS)).split(",")
    modules = sorted(map(translate, KERNELS.glob("*.pyx")), key=lambda path: -path.stat().st_size)
    return [
        extension(module, instruction_set)
        for module in modules
        # The module that detects the processor has to run on all of them.
        for instruction_set in (["baseline"] if module.stem == "cpu" else chosen)
    ]


# It only forwards to the kernels, so one plain build serves every instruction set.
cython_api = cythonize(["fastmle/cython_api.pyx"], build_dir=str(GENERATED), language_level=3)

setup(ext_modules=extensions() + cython_api, options={"build_ext": {"parallel": os.cpu_count()}})
