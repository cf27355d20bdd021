"""The student's code files: which they are, their stubs, and what the author's versions define."""

from contextlib import suppress
from pathlib import Path

from grader.errors import UsageError
from grader.exercise import Definitions, Exercise, Parameters, layout, module_name
from grader.exercise.copies import is_handed_out
from grader.exercise.parameters import definitions_in, parameters_in, python_source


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
    """Whether a path is that of a declared Python file, other than the student's own tests."""
    is_tests = file == exercise.settings.student_tests
    return file.endswith(".py") and exercise.declares(file) and not is_tests


def reference_modules(exercise: Exercise) -> dict[str, Path]:
    """Return the reference's further Python files, by their modules' names."""
    files = layout.reference_files(exercise).items()
    return {module_name(name): path for name, path in files if is_code(exercise, name)}


def reference_definitions(exercise: Exercise) -> Definitions:
    """Return the top-level classes and functions of all the reference's files."""
    paths = [exercise.reference, *reference_modules(exercise).values()]
    found = [definitions_in(path) for path in paths]
    return Definitions(
        classes=sorted(name for each in found for name in each.classes),
        functions=sorted(name for each in found for name in each.functions),
    )


def declared_parameters(exercise: Exercise) -> dict[str, Parameters]:
    """Return the parameters of every function in the author's files.

    Where the reference and the stub both have a function, the reference's are taken.
    """
    of_main_file = parameters_in(exercise.starter) | parameters_in(exercise.reference)
    return of_main_file | module_parameters(exercise)


def module_parameters(exercise: Exercise) -> dict[str, Parameters]:
    """Return the parameters of the functions in further modules, by names like `shop.total`."""
    if not any("." in function for function in exercise.functions):
        return {}
    stubs = {module_name(name): source for name, source in python_stubs(exercise).items()}
    sources: dict[str, Path | bytes] = {**stubs, **reference_modules(exercise)}
    return {
        f"{module}.{function}": parameters
        for module, source in sources.items()
        for function, parameters in parameters_in(source).items()
    }


def stub_files(exercise: Exercise) -> dict[str, bytes]:
    """Return the student's code files as they are handed out, by their paths in the exercise."""
    if exercise.release and is_handed_out(exercise):  # where the files are the student's own work
        return exercise.release.stubs
    declared = [exercise.stub, *(exercise.folder / name for name in exercise.files)]
    paths = [path for top in declared for path in (top, *layout.course_files(top))]
    stubs = {
        path.relative_to(exercise.folder).as_posix(): path.read_bytes()
        for path in paths
        if path.suffix == ".py" and path.is_file()
    }
    if (notebook := exercise.notebook).is_file():
        stubs[notebook.name] = notebook.read_bytes()
    return stubs


def python_stubs(exercise: Exercise) -> dict[str, bytes]:
    """Return the stubs as Python files. A notebook in the stub's place is given as its code."""
    files, notebook = stub_files(exercise), exercise.notebook.name
    stubs = {name: source for name, source in files.items() if name.endswith(".py")}
    if notebook in files and exercise.stub.name not in files:
        with suppress(UsageError):  # grading it says what is wrong with it
            return {exercise.stub.name: python_source(notebook, files[notebook])} | stubs
    return stubs
