"""Loading a user's search by the name of its module or file."""

import importlib
import importlib.util
import os
import sys
import zlib
from types import ModuleType
from typing import Any

from mazevec.errors import MazeError
from mazevec.loading import loading


def import_named(spec: str) -> Any:
    """Import `module:name`, looking in the current folder too. The module may be a file."""
    module, _, name = spec.rpartition(":")
    is_file = module.endswith(".py")
    folder = os.path.dirname(os.path.abspath(module)) if is_file else os.getcwd()
    sys.path.insert(0, folder)
    try:
        with loading:
            loaded = _import_file(module) if is_file else importlib.import_module(module)
        return getattr(loaded, name)
    except Exception as error:
        raise MazeError(
            f"cannot load the strategy {spec}: {type(error).__name__}: {error}"
        ) from None
    finally:
        sys.path.remove(folder)


def _import_file(path: str) -> ModuleType:
    """Import a file under a name made from its full path, since two files may share a name."""
    name = f"strategy_{zlib.crc32(os.fsencode(os.path.abspath(path))):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module
