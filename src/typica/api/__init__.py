"""What Python users call: thin fronts on the pipeline."""
