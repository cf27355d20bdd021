"""The student's further modules: their names, and what the author's versions of them define."""

from pathlib import Path

from grader.exercise import Definitions, Exercise, Parameters, layout, module_name
from grader.exercise.docstrings import python_stubs
from grader.exercise.parameters import definitions_in, parameters_in


def is_students_module(exercise: Exercise, name: str) -> bool:
    """Whether `import name` means one of the declared `files`."""
    path = name.replace(".", "/")
    if f"{path}.py" == exercise.settings.student_tests:
        return False
    if exercise.declares(f"{path}.py") or exercise.declares(f"{path}/__init__.py"):
        return True
    if exercise.name in exercise.packages and path.startswith(f"{exercise.name}/"):
        return True  # the main module is the student's, so all of it is imported in the child
    if not any(file.startswith(f"{path}/") for file in exercise.files):
        return False
    # It is a package around a declared file. If the author has one, other files in it are theirs.
    return name == exercise.name or not (exercise.folder / path).is_dir()


def is_code(exercise: Exercise, file: str) -> bool:
    """Whether it is a declared Python file, other than the student's own tests."""
    is_tests = file == exercise.settings.student_tests
    return file.endswith(".py") and exercise.declares(file) and not is_tests


def reference_modules(exercise: Exercise) -> dict[str, Path]:
    files = layout.reference_files(exercise).items()
    return {module_name(name): path for name, path in files if is_code(exercise, name)}


def reference_definitions(exercise: Exercise) -> Definitions:
    """Those of all its files."""
    paths = [exercise.reference, *reference_modules(exercise).values()]
    found = [definitions_in(path) for path in paths]
    return Definitions(
        classes=sorted(name for each in found for name in each.classes),
        functions=sorted(name for each in found for name in each.functions),
    )


def declared_parameters(exercise: Exercise) -> dict[str, Parameters]:
    """Of every function in the author's files. The reference's replace the stub's."""
    of_main_file = parameters_in(exercise.starter) | parameters_in(exercise.reference)
    return of_main_file | module_parameters(exercise)


def module_parameters(exercise: Exercise) -> dict[str, Parameters]:
    """Of the functions in the author's further modules, by names such as `shop.cart.total`."""
    if not any("." in function for function in exercise.functions):
        return {}
    stubs = {module_name(name): source for name, source in python_stubs(exercise).items()}
    sources: dict[str, Path | bytes] = {**stubs, **reference_modules(exercise)}
    return {
        f"{module}.{function}": parameters
        for module, source in sources.items()
        for function, parameters in parameters_in(source).items()
    }
