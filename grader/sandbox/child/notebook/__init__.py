"""What a notebook's code expects to find: Jupyter, magics, plots and otter."""
