"""What a class's folder keeps from one run to the next.

- folder: `open_class`, from which every output starts.
- reports: reports.sqlite, with the last run's results. Each run replaces it whole.
- store: store.sqlite, with the outcomes that later runs reuse.
- old_folders: the grades in a folder from before there was a reports.sqlite.
"""
