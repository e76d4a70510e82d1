"""The networks, the motion features that they see, and the sampler."""
