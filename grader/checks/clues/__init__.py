"""Slips that any exercise sees. Each rule gives one sentence, or stays silent.

A clue states what happened. It never changes a verdict.
"""
