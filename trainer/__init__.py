"""What feeds and drives training: data preparation, labels and recipes."""
