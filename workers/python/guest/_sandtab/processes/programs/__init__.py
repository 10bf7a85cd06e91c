"""Programs that the shell lacks. Each runs as `python -m`, and workers/system/programs.ts gives it its name."""
