"""Build with `python setup.py build_ext --inplace`."""

from Cython.Build import cythonize
from setuptools import setup

import fastmle

setup(ext_modules=cythonize("rolling.pyx", include_path=[fastmle.get_include()], language_level=3))
