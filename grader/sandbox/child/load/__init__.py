"""Compiling a submission, and running its top level."""
