"""What a class's folder keeps from one run to the next."""
