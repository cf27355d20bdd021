"""Jupyter notebooks: their cells, their code as one Python file, and their marked answers."""
