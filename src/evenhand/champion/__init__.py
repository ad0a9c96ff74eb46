"""The model that users take away: choosing, testing, refitting, saving and using it."""
