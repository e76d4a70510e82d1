"""From a folder of motion capture to one training pack."""
