import os

import pytest

from benchmarks.corpus_samples import contents
from chemextract import ChemExtractError
from chemextract.corpus.cluster import Place, places
from chemextract.corpus.indexing import index

# Ray reads these when it is imported. The first keeps it on the loopback address.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


@pytest.fixture
def cluster(mischief, monkeypatch):
    """Two nodes of one CPU. One declares a GPU, which Ray takes on trust."""
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with reporting and the dashboard off, this process would ask cloud metadata services where it is.
    monkeypatch.setattr(Node, "start_api_server", lambda *_, **__: None)
    with (mischief / "sitecustomize.py").open("a") as script:
        script.write(
            'if "chemextract.corpus.worker_process" in sys.orig_argv:\n'
            '    with open(os.environ["MISCHIEF"] + "/starts", "a") as log:\n'
            '        print("gpu", os.environ.get("CUDA_VISIBLE_DEVICES", ""), file=log)\n'
        )
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("HOME", str(mischief))  # Ray saves a token there
    nodes = Cluster()
    for gpus in (0, 1):
        nodes.add_node(num_cpus=1, num_gpus=gpus, node_ip_address="127.0.0.1", object_store_memory=80_000_000)
    yield nodes
    nodes.shutdown()


def test_a_cluster_that_loses_a_worker_gives_the_same_index(cluster, papers, tmp_path, mischief, example_claims):
    for number in range(1, 9):
        papers(f"{number}.pdf", "c1ccccc1" + "C" * number + "O")
    papers("once-kills-parent.pdf", "c1ccccc1CCCCN")  # the parent of the process that reads it is the Ray worker
    (papers.folder / "empty.pdf").touch()
    assert cluster.address.startswith("127.0.0.1:")
    summary = index([papers.folder, example_claims], tmp_path / "ray", ray=cluster.address)
    starts = (mischief / "starts").read_text().splitlines()
    assert (mischief / "once-kills-parent.pdf.seen").exists()
    assert len(starts) <= 3 and "gpu 0" in starts  # models load once for each worker, the replacement included
    assert (summary.read, summary.totals["molecules"], len(summary.problems)) == (11, 9, 1)
    index([papers.folder, example_claims], tmp_path / "local", workers=1)
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")


def test_each_cpu_gets_a_worker_and_a_share_of_its_nodes_gpus():
    nodes = [
        {"NodeID": "head", "Alive": True, "Resources": {}},
        {"NodeID": "plain", "Alive": True, "Resources": {"CPU": 1.0}},
        {"NodeID": "gone", "Alive": False, "Resources": {"CPU": 8.0}},
        {"NodeID": "cuda", "Alive": True, "Resources": {"CPU": 5.0, "GPU": 2.0}},
    ]
    assert places(nodes) == [Place("plain", 0), *[Place("cuda", 0.333)] * 5]


def test_no_cluster_is_started_for_the_user(papers, tmp_path):
    with pytest.raises(ChemExtractError, match="joins a cluster that is running"):
        index(papers("a.pdf"), tmp_path / "index", ray="local")
