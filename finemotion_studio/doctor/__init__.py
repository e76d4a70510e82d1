"""What `finemotion doctor` looks at. No check downloads anything or contacts a server."""
