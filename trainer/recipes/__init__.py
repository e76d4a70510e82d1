"""The paper's experiments, each as one resumable command."""
