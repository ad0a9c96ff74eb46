"""DVC's stages. Each is a module with `run(settings, paths, execution)`: it loads, calls and saves."""
