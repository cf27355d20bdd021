"""The modules that a notebook writes or runs by a magic, which its code holds in idle blocks.

`notebook/code.py` adds those blocks, each with the name of its file.
"""

import ast


def split_notebook(tree: ast.Module, own_file: str) -> dict[str, ast.Module]:
    """Return a notebook's own code and each file that it writes, by name.

    A `%run` becomes an import of everything, since it leaves the script's names behind.
    """
    body, written = list[ast.stmt](), dict[str, list[ast.stmt]]()
    for statement in tree.body:
        match statement:
            case ast.If(
                ast.BoolOp(_, [ast.UnaryOp(_, ast.Name("__ipython__")), ast.Constant(str(file))]),
                block,
            ):
                if file:
                    written[file.removeprefix("./")] = block
                elif isinstance(run := block[0], ast.Import):
                    star = ast.copy_location(ast.alias("*"), run)
                    body.append(
                        ast.copy_location(ast.ImportFrom(run.names[0].name, [star], 0), run)
                    )
            case _:
                body.append(statement)
    written[own_file] = [*body, *written.get(own_file, ())]
    return {file: ast.Module(statements, []) for file, statements in written.items()}
