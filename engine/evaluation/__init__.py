"""Scoring text-to-motion models as Guo et al. (2022) do, on HumanML3D's features."""
