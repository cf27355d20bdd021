"""The image's modules. Their files are there only while it is built, so it keeps their code."""

import marshal
import sys
import warnings
import zlib
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

FOLDERS = "/python/", "/0/"  # where componentize-py shows the standard library, and our files
_USELESS = {"ensurepip", "idlelib", "pydoc_data", "tkinter", "turtle", "turtledemo", "venv"}


class Library:
    """The finder and loader of the image's modules.

    It is asked last, so a student's own file comes first, as it does natively.
    """

    def __init__(self) -> None:
        self._modules: dict[str, tuple[str, bytes]] = {}  # each one's path, and its packed code
        for folder in FOLDERS:
            for path in sorted(Path(folder).rglob("*.py")):
                parts = path.relative_to(folder).with_suffix("").parts
                if parts[0] not in _USELESS:
                    name = ".".join(parts).removesuffix(".__init__")
                    self._modules[name] = str(path), _packed(path)

    def install(self) -> None:
        """Join the import system, and stop it from looking among the files of the build."""
        sys.meta_path.append(self)
        sys.path.clear()
        sys.path_importer_cache.clear()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        file = self._modules[name][0]
        spec = ModuleSpec(name, self, origin=file, is_package=file.endswith("/__init__.py"))  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        exec(self.get_code(module.__spec__.name), vars(module))

    def get_code(self, name: str) -> CodeType:
        code: CodeType = marshal.loads(zlib.decompress(self._modules[name][1]))
        return code


def _packed(path: Path) -> bytes:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    return zlib.compress(marshal.dumps(code), 1)
