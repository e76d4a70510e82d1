"""The `paper` preset: FineMotionDiffuse as published, with its baselines and ablations."""
