"""What a paper needs in order to say exactly what ran."""
