# Fits run in worker processes on this machine.
name: local
