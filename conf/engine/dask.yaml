# Fits run on dask.distributed, which the `dask` extra installs.
name: dask
address: null # a scheduler such as tcp://10.0.0.5:8786; null starts a cluster on this machine
