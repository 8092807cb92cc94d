# One folder for each plugin.
