"""What a child does to itself before any student code runs. Start reading at `confining`."""
