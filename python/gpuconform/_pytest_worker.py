"""Serves one subject of a test module: python -m gpuconform._pytest_worker FILE MODULE SUBJECT DEVICE"""

import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._serve import serve
from gpuconform._subjects import registered, subjects_of


def main(file: str, name: str, subject: str, device: str) -> None:
    # A failure's rerun line starts this without pytest, which puts the folder above the module's package on the path.
    sys.path.append(str(Path(file).parents[min(name.count("."), len(Path(file).parents) - 1)]))
    loader = SourceFileLoader(name, file)
    specification = spec_from_file_location(name, file, loader=loader)
    assert specification is not None
    module = sys.modules[name] = module_from_spec(specification)
    loader.exec_module(module)
    registered[:] = [each for each in subjects_of(module) if each.key[0] == subject]
    serve({"auto": None, "cpu": Device(), "gpu": Cuda()}[device])


if __name__ == "__main__":
    main(*sys.argv[1:])
