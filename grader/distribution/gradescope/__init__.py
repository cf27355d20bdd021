"""Gradescope: `archive` builds the autograder's zip, and `runner` is what runs on the service."""
