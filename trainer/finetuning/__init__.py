"""Teaching a trained model the takes in a folder of BVH files and captions."""
