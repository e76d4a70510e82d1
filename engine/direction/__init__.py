"""From a script's words to timed cues: what is done, how, and when."""
