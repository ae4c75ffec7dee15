"""Turn threads into findings. Each is a posting, and several postings may be one finding."""
