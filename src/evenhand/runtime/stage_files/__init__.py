"""What each stage leaves on disk for later ones."""
