"""Count a training set on a Dask cluster.

usage: python dask_shards.py FILE [FILE ...]

For a real cluster, connect with Client("tcp://scheduler:8786") instead. Its workers need kanlog,
but not the files. `logic.Study` takes the same `executor` and `jobs`.
"""

import sys

from distributed import Client, LocalCluster

from logic.corpus import read_inventory

if __name__ == "__main__":
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)
        print(read_inventory(sys.argv[1:], executor=executor, jobs=2))
