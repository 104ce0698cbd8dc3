"""Build a catalogue on a SLURM cluster, with a Dask worker for each GPU. It needs the `cluster` extra.

sbatch --time=12:00:00 --cpus-per-task=8 --mem=24G --wrap "python build_on_slurm.py PHOTOS --out DIR"

The arguments are those of `dreamwalking catalogue build`. Set the partition and the number of GPUs below. If a job is
killed, submit the same command again.
"""

import os
import subprocess
import sys
from typing import Any

from dask_jobqueue.slurm import SLURMCluster
from distributed import Security

GPUS = 8

# Whoever can reach a Dask scheduler can run code as you, so this one admits only holders of a fresh certificate.
security = Security.temporary()
certificates = {
    "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(security.tls_ca_file),
    "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT": str(security.tls_client_cert),
    "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY": str(security.tls_client_key),
}

cluster: Any
with SLURMCluster(
    queue="gpu",
    job_extra_directives=["--gres=gpu:1"],
    walltime="12:00:00",
    processes=1,
    cores=2,  # shards at once, so that one is decoded while the GPU embeds another
    job_cpu=16,  # for decoding
    memory="16GB",
    security=security,
    shared_temp_directory="~",
    scheduler_options={"dashboard_address": "127.0.0.1:0"},
) as cluster:
    cluster.scale(jobs=GPUS)
    command = ["-m", "dreamwalking", "catalogue", "build", "--scheduler", cluster.scheduler_address, *sys.argv[1:]]
    status = subprocess.call([sys.executable, *command], env=os.environ | certificates)
sys.exit(status)
