"""From a comparison to pages."""
