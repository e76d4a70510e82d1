"""HumanML3D (Guo et al. 2022): its body, its 263 features and its folders. None needs torch."""
