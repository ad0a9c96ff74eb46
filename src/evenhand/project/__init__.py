"""Everything around the core: settings files, commands, DVC's stages, output folders and MLflow."""
